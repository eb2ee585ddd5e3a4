"""The parts of the Beam pipeline. Workers import them, so none may live in `__main__`."""
