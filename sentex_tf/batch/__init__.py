"""Many inputs in one run: finding and reading them, ids, progress, output and resuming."""
