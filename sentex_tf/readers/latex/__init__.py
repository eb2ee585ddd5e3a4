"""LaTeX sources: includes are followed, macros expanded, and the prose kept."""
