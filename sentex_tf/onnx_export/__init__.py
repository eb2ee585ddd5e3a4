"""Compiles a Keras network into ONNX graphs, by walking it.

No architecture is written down here. `translate` follows the Keras graph, and steps into the
`call` of any layer that is made of others; `layers` and `operations` say what the leaves are in
ONNX, and `int8` how a matrix product is quantized. `cache`, `compiler` and `archive` import
neither TensorFlow nor onnx.
"""
