"""The augmenters that change single words and need neither a parser nor a language model."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from sentex_tf.errors import InputError, ModelError
from tests.training.augmenters.sentences import augment, changes, dataset_of, sentence
from training.augmenters.base import Original
from training.augmenters.catalogue import open_augmenter
from training.augmenters.lexicon import Lexicon
from training.augmenters.options import AugmenterOptions
from training.augmenters.words import find_words, with_replacements
from training.datasets import load_dataset
from training.datasets.files import mirror

SAMPLE = load_dataset("sample")
FEW = replace(SAMPLE, documents=SAMPLE.documents[:3])


@pytest.fixture(scope="module")
def files(tmp_path_factory, tiny_encoder):
    """Options that name a lexicon, word vectors, and a BERT whose head is hand-set."""
    folder = tmp_path_factory.mktemp("files")
    (folder / "lexicon.txt").write_text("# Mine\nwe propose a\nis trained with\nfail on\n")
    words = sorted({w.text.lower() for d in FEW.documents for w in find_words(d.text)})
    random = np.random.default_rng(0)
    lines = (f"{word} {' '.join(map(str, random.normal(size=4)))}\n" for word in words)
    (folder / "glove.txt").write_text("".join(lines))

    bert = shutil.copytree(tiny_encoder, folder / "bert")
    weights = load_file(bert / "model.safetensors")
    pieces = (bert / "vocab.txt").read_text().splitlines()
    head = {
        "transform.dense.weight": np.eye(16),
        "transform.dense.bias": np.zeros(16),
        "transform.LayerNorm.weight": np.ones(16),
        "transform.LayerNorm.bias": np.zeros(16),
        "bias": np.array([{"##a": 200, ",": 200, "cafe": 100}.get(p, 0) for p in pieces]),
    }
    weights |= {f"cls.predictions.{name}": v.astype(np.float32) for name, v in head.items()}
    save_file(weights, bert / "model.safetensors")
    names = {"lexicon": "lexicon.txt", "vectors": "glove.txt", "masked_lm": "bert"}
    return {option: str(folder / name) for option, name in names.items()}


@pytest.mark.parametrize("name", ["random", "tfidf", "fe-lexicon", "embedding", "masked-lm"])
def test_a_fifth_of_the_words_change_and_the_gold_stays(name, files):
    options = AugmenterOptions(copies=2, **files)
    first, again, other = (
        open_augmenter(name, FEW, options, seed).augment(FEW.documents) for seed in (0, 0, 1)
    )
    assert first
    assert first == again != other
    for augmented in first:
        old, new = augmented.original.sentence, augmented.sentence
        assert 1 <= len(changes(old.text, new.text)) <= len(old.text.split()) / 5
        assert new.label == old.label
        for was, now in zip(old.phrases, new.phrases, strict=True):
            assert (now.kind, now.text) == (was.kind, new.text[now.start : now.end])
            assert old.text[: was.start].count(" ") == new.text[: now.start].count(" ")
            assert was.text.count(" ") == now.text.count(" ")


def test_citations_punctuation_and_short_sentences_are_left_alone():
    dataset = dataset_of(
        sentence("We use it."), sentence("As in CITE, CITE, we prune 2.5% (roughly).")
    )
    _, made = augment("random", dataset, max_change=0.99)
    assert all(s.text.count("CITE") == 2 and s.text.endswith(").") for s in made[1:])
    assert "2._" not in made[1].text
    assert len(augment("random", dataset)[1]) == 1


def test_a_phrase_follows_a_word_that_it_held_part_of():
    old = sentence("A tagger-parser for Welsh text.", method="parser", problem="Welsh text")
    words = find_words(old.text)
    new = with_replacements(Original("d", 0, old), {words[1]: "net", words[4]: "speech"}).sentence
    assert new.text == "A net for Welsh speech."
    assert [phrase.text for phrase in new.phrases] == ["net", "Welsh speech"]


def test_the_lexicon_matches_stems_longest_first_and_across_gaps():
    lexicon = Lexicon(["we propose", "we propose a", "a method", "knowledge * has not been", "*"])

    def find(text):
        return [" ".join(word.text for word in words) for _, words in lexicon.find(text)]

    assert find("We proposed a method.") == ["We proposed a"]
    assert find("To our knowledge, Welsh tagging has not been tried.") == ["knowledge has not been"]
    assert find("Knowledge has not been used.") == []


def test_the_lexicon_masks_only_its_expressions(files):
    text = "To parse very long recipes, we proposed a small and fast parser of German verbs."
    augmenter, [new] = augment("fe-lexicon", dataset_of(sentence(text)), **files)
    assert new.text == text.replace("we proposed a", "_ _ _")
    assert augmenter.expressions == {"we propose a": 1}


@pytest.mark.parametrize("content", [None, b"\n# nothing\n", b"\xff\xfe\x00"])
def test_a_bad_lexicon_is_named(tmp_path, content):
    if content:
        (tmp_path / "mine.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"mine\.txt.*a line"):
        augment("fe-lexicon", FEW, lexicon=str(tmp_path / "mine.txt"))


def test_the_default_lexicon_is_the_papers():
    if mirror() is None:
        pytest.skip("needs the mirror of the public datasets")
    assert "we propose a" in augment("fe-lexicon", FEW)[0].expressions


def test_tfidf_swaps_common_words_for_the_sentences_rare_ones():
    rare = [[f"{letter}{n}" for letter in "abcde"] for n in range(8)]
    dataset = dataset_of(*(sentence(f"we do it in the {' '.join(words)}") for words in rare))
    originals = dataset.documents[0].sentences
    for words, old, new in zip(rare, originals, augment("tfidf", dataset)[1], strict=True):
        assert all(a not in words and b in words for a, b in changes(old.text, new.text))


def test_embedding_takes_near_words_only(tmp_path):
    names = ["".join(chr(97 + int(digit)) for digit in f"{n:03}") for n in range(220)]
    lines = [f"{name} {1 if n < 110 else -1} {n / 1000}" for n, name in enumerate(names)]
    (tmp_path / "glove.txt").write_text("\n".join(lines))
    dataset = dataset_of(sentence("Aaa is the only known word."))
    _, made = augment("embedding", dataset, vectors=str(tmp_path / "glove.txt"), copies=40)
    taken = {new.text.split()[0] for new in made}
    assert len(taken) > 10
    assert taken <= {name.title() for name in names[1:101]}


def test_embedding_reads_a_spacy_pipeline(tmp_path):
    spacy = pytest.importorskip("spacy")
    pipeline = spacy.blank("xx")
    pipeline.to_disk(tmp_path / "bare")
    for word in ("parser", "tagger"):
        pipeline.vocab.set_vector(word, np.ones(2, np.float32))
    pipeline.to_disk(tmp_path / "vectors")
    dataset = dataset_of(sentence("We train a small parser."))
    _, [new] = augment("embedding", dataset, vectors=str(tmp_path / "vectors"))
    assert new.text == "We train a small tagger."
    with pytest.raises(ModelError, match="no word vectors"):
        augment("embedding", dataset, vectors=str(tmp_path / "bare"))


def test_the_masked_lm_ranks_whole_words_by_its_head(files):
    from sentex_tf.models.encoder_files import find_encoder
    from training.augmenters.word_predictor import WordPredictor

    predictor = WordPredictor(find_encoder(files["masked_lm"]))
    short, long = ("we use a [MASK] parser", [(3, 6)]), ("a " * 600, [(0, 1), (1198, 1199)])
    [alone] = predictor.predict([short], 5)
    together, (early, late) = predictor.predict([short, long], 5)
    assert together == alone
    assert (alone[0][0], early[0], late) == ("cafe", "cafe", [])


def test_an_encoder_without_the_head_is_refused(tiny_encoder):
    with pytest.raises(ModelError, match="masked-LM head"):
        augment("masked-lm", FEW, masked_lm=str(tiny_encoder))
