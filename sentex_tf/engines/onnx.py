"""The engine that runs a compiled network on ONNX Runtime, in int8 and without TensorFlow."""

import os
from collections.abc import Mapping
from pathlib import Path

from sentex_tf.engines.devices import usable_cores
from sentex_tf.engines.local import Arrays, LocalEngine
from sentex_tf.models.folder import ModelInfo
from sentex_tf.models.tokens import ReferenceTokenizer, is_word_piece
from sentex_tf.onnx_export.cache import compiled_parts
from sentex_tf.onnx_export.compiler import CompileError

# ONNX Runtime reports to its makers over the network, unless told not to before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

# Small enough for a batch's activations to stay in the processor's cache.
_BATCH_TOKENS = 512


class OnnxRuntime:
    """Runs each batch on one thread. The engine runs several at once, which scales better."""

    def __init__(self, parts: Mapping[str, bytes]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # It would keep a memory plan for each shape that it has seen.
        options.enable_mem_pattern = False
        # The graphs come fused. Of the further fusions, SkipLayerNormalization is a slowdown.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        self._sessions = {
            name: onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            for name, model in parts.items()
        }

    def run(self, part: str, inputs: Arrays) -> Arrays:
        session = self._sessions[part]
        names = [output.name for output in session.get_outputs()]
        return dict(zip(names, session.run(names, inputs), strict=True))


def open_onnx(folder: Path, info: ModelInfo, threads: int | None = None) -> LocalEngine:
    """Return the engine for the model in `folder`, which is compiled on first use.

    Raises:
        CompileError: If this engine cannot run the model.
    """
    if not is_word_piece(info.encoder.vocabulary):
        raise CompileError("it needs a WordPiece encoder, such as BERT")
    parts = compiled_parts(folder, info, onnxruntime.__version__)
    try:
        return onnx_engine(info, parts, threads)
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise CompileError(" ".join(str(error).split())[:200]) from error


def onnx_engine(
    info: ModelInfo, parts: Mapping[str, bytes], threads: int | None = None
) -> LocalEngine:
    """Return an engine over compiled `parts`, on `threads` cores or else on all."""
    tokenizer = ReferenceTokenizer(info.encoder.vocabulary, info.encoder.max_length)
    # Padding changes the order of float additions, and rounding to 8 bits would magnify that.
    return LocalEngine(
        info,
        tokenizer,
        OnnxRuntime(parts),
        _BATCH_TOKENS,
        padding=False,
        threads=threads or usable_cores(),
    )
