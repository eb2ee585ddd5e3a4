"""The CRF's decoding, as two ONNX loops."""

import numpy as np

from sentex_tf.layers import CRF
from sentex_tf.onnx_export.graph import Graph, Value, element_type


def viterbi(graph: Graph, crf: CRF, emissions: Value, padding_mask: Value) -> Value:
    """Return the best labels `(batch, length)` for `emissions` `(batch, length, labels)`."""
    transitions = np.asarray(crf.transitions)
    labels = len(transitions)
    batch = graph.op("Shape", emissions, end=1)

    # Forward: the best score of a path that ends in each label, at each position.
    body = graph.nested()
    arriving, emission = body.input("float32"), body.input("float32")
    ending = body.op("Add", arriving, emission)
    moves = body.op("Add", body.op("Unsqueeze", ending, [2]), transitions)
    onward = body.op("ReduceMax", moves, [1], keepdims=0)
    _, best = graph.ops(
        2,
        "Scan",
        graph.op("Expand", crf.start, graph.op("Concat", batch, [labels], axis=0)),
        graph.op("Transpose", emissions, perm=[1, 0, 2]),
        body=body.finish([("", onward, "float32"), ("", ending, "float32")]),
        num_scan_inputs=1,
    )

    # Backward: the label that leads best into the one chosen after it. Padding chooses -1,
    # which as an index is the table's last row: the scores for ending there.
    body = graph.nested()
    following, scores, real = body.input("int64"), body.input("float32"), body.input("bool")
    into = body.op("Gather", np.vstack([transitions.T, np.asarray(crf.end)]), following)
    choice = body.op("ArgMax", body.op("Add", scores, into), axis=1, keepdims=0)
    chosen = body.op("Where", real, choice, -1)
    _, path = graph.ops(
        2,
        "Scan",
        graph.op("Expand", -1, batch),
        best,
        graph.op("Transpose", padding_mask, perm=[1, 0]),
        body=body.finish([("", chosen, "int64"), ("", chosen, "int64")]),
        num_scan_inputs=2,
        scan_input_directions=[1, 1],
        scan_output_directions=[1],
    )
    return graph.op("Cast", graph.op("Transpose", path, perm=[1, 0]), to=element_type("int32"))
