import numpy as np
import pytest
import tokenizers

from sentex_tf.backend import tf
from sentex_tf.models.encoder_files import find_encoder
from sentex_tf.models.model import build_tokenizer
from sentex_tf.models.word_piece import WordPieceTokenizer
from tests.encoders import write_bert, write_roberta
from training.settings import MINILM

TEXTS = [
    "A naïve café in Zürich, cafe\u0301 and İstanbul.",
    "Große 5 µm² ﬁbres™ … of ΟΔΟΣ and α-helices ≥ 3°",
    "soft\u00adhyphen zero\u200bwidth nul\x00byte tab\tnew\nline\u00a0end",
    "中文 と 한국어 😀 mixed",
    "",
    "x" * 150,
]


@pytest.fixture(scope="module")
def real():
    return find_encoder(MINILM)


def test_ids_and_offsets_equal_the_hubs_own_tokenizer(real):
    reference = tokenizers.Tokenizer.from_file(str(real.folder / "tokenizer.json"))
    reference.no_padding()
    for text, found in zip(TEXTS, build_tokenizer(real).tokenize(TEXTS), strict=True):
        wanted = reference.encode(text)
        assert found.ids.tolist() == wanted.ids
        assert found.offsets.tolist() == [list(pair) for pair in wanted.offsets]


def test_a_cased_vocabulary_keeps_case_and_accents(tmp_path):
    files = find_encoder(write_bert(tmp_path, ["Café", "Parser"]))
    tokenizer = build_tokenizer(files)
    (found,) = tokenizer.tokenize(["Café Parser parser"])
    pieces = [tokenizer.pieces[index] for index in found.ids]
    assert pieces == ["[CLS]", "Café", "Parser", "parser", "[SEP]"]


def test_a_long_sentence_is_cut_and_says_so(tiny_encoder):
    fits, long = build_tokenizer(find_encoder(tiny_encoder)).tokenize(["a " * 510, "a " * 511])
    assert (len(fits), fits.truncated, len(long), long.truncated) == (512, False, 512, True)
    assert long.ids[-1] == fits.ids[-1]


def test_text_that_is_not_unicode_or_looks_like_a_marker_stays_text(tiny_encoder):
    tokenizer = WordPieceTokenizer(find_encoder(tiny_encoder).vocabulary)
    broken = tokenizer(tf.constant([b"the \xff model"]))["ids"].to_list()[0]
    clean, marker, surrogate = tokenizer.tokenize(["the model", "[SEP]", "\ud800 model"])
    assert broken == clean.ids.tolist()
    assert np.sum(marker.ids == clean.ids[-1]) == 1
    assert surrogate.offsets[-2].tolist() == [2, 7]


def test_roberta_pieces_cover_their_own_text(tmp_path):
    text = "we propose the parser"
    (found,) = build_tokenizer(find_encoder(write_roberta(tmp_path))).tokenize([text])
    assert (found.ids[0], found.ids[-1]) == (0, 2)
    assert "".join(text[start:end] for start, end in found.offsets) == text.replace(" ", "")
