"""Datasets, augmentation, training and evaluation. Builds on `sentex_tf`."""
