"""Networks, their encoders and tokenizers, and model folders.

`config`, `folder`, `encoder_files`, `weight_files` and `tokens` do not import TensorFlow.
"""
