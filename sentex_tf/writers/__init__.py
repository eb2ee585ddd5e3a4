"""Writers turn a stream of documents into one output. Each module has a `write` function."""
