"""Both engines must see the same word pieces."""

import string

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sentex_tf.models.encoder_files import word_piece_vocabulary
from sentex_tf.models.tokens import ReferenceTokenizer
from sentex_tf.models.word_piece import WordPieceTokenizer

LETTERS = "abeABéÉßαΣσςµ²ﬁİi中한\u1112\u1161\u11ab𐌰\u0301"
TRICKY = LETTERS + " \t\n\u00a0\u00ad\u200b\x00\ufffd\ud800#-.…\u2e4d\U0002b825\U000f05ae"
WORD = st.text(st.sampled_from(TRICKY)) | st.text()
# Around the limit of 100 characters for a word, which is up to 400 bytes.
LONG_WORD = st.builds(str.__mul__, st.sampled_from(LETTERS), st.integers(24, 110))
TEXT = st.lists(WORD | LONG_WORD | st.just(" "), max_size=6).map("".join)


@pytest.fixture(scope="module", params=[True, False], ids=["uncased", "cased"])
def both(request):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *string.punctuation, "ab", "##ab", "abe"]
    pieces += [prefix + letter for letter in LETTERS for prefix in ("", "##")]
    vocabulary = word_piece_vocabulary({p: i for i, p in enumerate(pieces)}, request.param)
    return WordPieceTokenizer(vocabulary, 128), ReferenceTokenizer(vocabulary, 128)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(texts=st.lists(TEXT, max_size=4))
@example(texts=["α" * 51, "α" * 100, "a " + "α" * 101 + " b", "𐌰" * 101, "a\u00ad" * 100])
@example(texts=["a\u2e4db", "a\U0002b825b", "a\U000f05aeb", "a\U000ffffeb", "", "##ab [SEP]"])
def test_ids_and_offsets_are_identical(both, texts):
    ours, reference = (
        [(t.ids.tolist(), t.offsets.tolist(), t.truncated) for t in tokenizer.tokenize(texts)]
        for tokenizer in both
    )
    assert ours == reference
