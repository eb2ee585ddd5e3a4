"""A small stand-in for TensorFlow Serving, for development and tests."""
