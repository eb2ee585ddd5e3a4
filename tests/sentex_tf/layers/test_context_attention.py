import numpy as np
from scipy.special import softmax

from sentex_tf.layers import ContextAttention

HEADS, WIDTH = 2, 6


def reference(weights, target, context):
    """Equations 1 to 7 of the paper for one sentence without padding, head by head."""

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}/gamma"] + weights[f"{name}/beta"]

    attended, maps = weights["attention/attention_output/bias"], []
    for head in range(HEADS):
        query, key, value = (
            x @ weights[f"attention/{name}/kernel"][:, head]
            + weights[f"attention/{name}/bias"][head]
            for x, name in ((context, "query"), (target, "key"), (target, "value"))
        )
        maps.append(softmax(query @ key.T / np.sqrt(WIDTH / HEADS), axis=-1))
        attended = attended + maps[-1] @ value @ weights["attention/attention_output/kernel"][head]
    vectors = norm(target + attended, "attention_norm")
    hidden = np.maximum(vectors @ weights["hidden/kernel"] + weights["hidden/bias"], 0)
    fed = hidden @ weights["projection/kernel"] + weights["projection/bias"]
    return norm(vectors + fed, "output_norm"), np.stack(maps)


def test_matches_numpy_whatever_the_padding_holds():
    random = np.random.default_rng(1)
    target = random.normal(size=(3, 5, WIDTH)).astype("float32")
    context = random.normal(size=(3, 5, 2 * WIDTH)).astype("float32")
    lengths = [5, 3, 1]
    mask = np.arange(5) < np.array(lengths)[:, None]
    layer = ContextAttention(HEADS, dropout=0.5, name="block")
    layer(target, context, mask)
    layer.set_weights([random.normal(size=w.shape) * 0.5 for w in layer.get_weights()])
    weights = {v.path.removeprefix("block/"): v.numpy() for v in layer.weights}

    vectors, maps = layer(target, context, mask)

    for row, n in enumerate(lengths):
        wanted_vectors, wanted_maps = reference(weights, target[row, :n], context[row, :n])
        np.testing.assert_allclose(vectors[row, :n], wanted_vectors, atol=1e-5)
        np.testing.assert_allclose(maps[row, :, :n, :n], wanted_maps, atol=1e-5)
        assert not maps[row, :, :, n:].numpy().any()
