"""transformers is the oracle for what a model folder means."""

import pytest

from tests.support.oracle import open_folder, our_scores, their_scores, their_translations
from tests.support.program import TATOEBA, read_lines, translate

SOURCES = read_lines(TATOEBA / "test.it")[:100]
TARGETS = read_lines(TATOEBA / "test.en")[:100]
AWKWARD = ["Caffè  e\ttè: 3€ 🙂", "<unk> e </s> e <pad>", "日本語", "ﬁne ½"]


def test_scores_agree(model, tmp_path):
    sources, targets = SOURCES + AWKWARD, TARGETS + AWKWARD
    expected = their_scores(model, sources, targets)
    assert our_scores(model, sources, targets, tmp_path) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("--beam 4", {"num_beams": 4}),
        ("--beam 1", {"num_beams": 1}),
        ("--beam 3 --length-penalty 0.3", {"num_beams": 3, "length_penalty": 0.3}),
        ("--max-length 6", {"max_length": 6}),
    ],
)
def test_translations_agree(model, flags, settings):
    ours = translate(model, SOURCES, "--raw", "--precision", "f32", *flags.split())
    theirs = their_translations(model, SOURCES, **settings)
    assert len(set(ours)) > 50
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) >= 99


def test_nbest_lists_agree(model):
    ours = translate(model, SOURCES[:20], "--raw", "--precision", "f32", "--nbest", 3)
    assert ours == their_translations(model, SOURCES[:20], num_return_sequences=3)


def test_a_folder_saved_again_by_transformers_translates_the_same(model, tmp_path):
    for part in open_folder(model):
        part.save_pretrained(tmp_path)
    assert translate(tmp_path, SOURCES) == translate(model, SOURCES)
