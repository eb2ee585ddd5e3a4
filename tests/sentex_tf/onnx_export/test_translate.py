import numpy as np
import pytest

from sentex_tf.backend import keras, ops
from sentex_tf.document import DISCOURSE_LABELS, ROLES
from sentex_tf.engines import Row
from sentex_tf.engines.local import LocalEngine
from sentex_tf.engines.onnx import OnnxRuntime
from sentex_tf.layers import CRF
from sentex_tf.models.config import HSLN_LAYERS, SENTENCE_ARCHITECTURES
from sentex_tf.models.tokens import ReferenceTokenizer
from sentex_tf.onnx_export.translate import compile_network, translate
from tests.encoders import write_bert

TEXTS = ["", "Parsing is hard.", "We propose a new parser for the task.", "Data.", "It is new.", ""]
ROWS = [Row(TEXTS[i + 1], TEXTS[i], TEXTS[i + 2], at) for i, at in enumerate([0, 1, 2, 0])]
DISCOURSE = {"labels": (), "phrases": False, "discourse_labels": DISCOURSE_LABELS}
VARIANTS = {
    **{name: {"architecture": name} for name in SENTENCE_ARCHITECTURES},
    "every head": {"discourse_labels": DISCOURSE_LABELS, "roles": ROLES, "phrases": False},
    "label from tags": {"architecture": "bilstm-att", "tag_weight": 0.5},
    "abstract outputs": {"architecture": "bilstm-att", "tag_weight": 0.5, "abstract_outputs": True},
    "hsln": {"architecture": "hsln", **DISCOURSE},
    "hsln-encoder": {"architecture": "hsln-encoder", **DISCOURSE},
    "hsln without all": {"architecture": "hsln", "without": HSLN_LAYERS, **DISCOURSE},
}


class Eager:
    """Runs the Keras parts untraced, which is quicker for a single batch."""

    def __init__(self, network):
        self.network = network

    def run(self, part, inputs):
        layer = getattr(self.network, part)
        outputs = {"vectors": layer(**inputs)} if part == "encoder" else layer(inputs)
        return {name: np.asarray(value) for name, value in outputs.items()}


def assert_same_outputs(model):
    tokenizer = ReferenceTokenizer(model.info.encoder.vocabulary)
    wanted, found = (
        LocalEngine(model.info, tokenizer, runtime).outputs(ROWS, context_attention=True)
        for runtime in (Eager(model.network), OnnxRuntime(compile_network(model.network, None)))
    )
    for (_, keras_outputs), (_, onnx_outputs) in zip(wanted, found, strict=True):
        assert onnx_outputs.keys() == keras_outputs.keys()
        for name, value in keras_outputs.items():
            np.testing.assert_allclose(onnx_outputs[name], value, atol=1e-4, err_msg=name)


@pytest.mark.parametrize("variant", VARIANTS)
def test_in_float32_every_output_of_a_padded_batch_is_that_of_keras(variant, make_model):
    assert_same_outputs(make_model(tuning="frozen", **VARIANTS[variant]))


@pytest.mark.parametrize("activation", ["gelu_new", "relu"])
def test_an_encoder_keeps_its_own_activation(activation, make_model, tmp_path):
    encoder = write_bert(tmp_path, hidden_act=activation, num_hidden_layers=2)
    assert_same_outputs(make_model(encoder, tuning="frozen", architecture="bilstm-att"))


@pytest.mark.parametrize("longest", [1, 7])
def test_viterbi_finds_the_paths_that_the_layer_does(longest):
    inputs = {"emissions": keras.Input((None, 3)), "mask": keras.Input((None,), dtype="bool")}
    crf = CRF()
    path = crf(inputs["emissions"], inputs["mask"])
    random = np.random.default_rng(0)
    crf.set_weights([random.normal(size=weight.shape) for weight in crf.weights])
    emissions = random.normal(size=(50, longest, 3)).astype(np.float32)
    mask = np.arange(longest) < random.integers(1, longest + 1, (50, 1))
    runtime = OnnxRuntime({"crf": translate(inputs, {"path": path})})
    found = runtime.run("crf", {"emissions": emissions, "mask": mask})["path"]
    assert found.tolist() == crf(emissions, mask).numpy().tolist()


def test_an_operation_without_a_rule_is_named():
    x = keras.Input((2,))
    with pytest.raises(NotImplementedError, match="Sin has no ONNX rule"):
        translate({"x": x}, {"y": ops.sin(x)})
