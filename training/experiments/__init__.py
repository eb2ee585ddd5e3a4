"""The tables and figures of both papers, as grids of training runs that resume cell by cell."""
