"""sacreBLEU is the oracle for `lesto eval`."""

import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.program import (
    TATOEBA,
    lesto,
    read_lines,
    refusal,
    report,
    translate,
    write_lines,
)

TOKENIZERS = ["13a", "intl", "zh", "char"]
# What the tokenizers treat specially, among words that are likely to match.
FRAGMENTS = [
    *["the ", "cat ", "sat ", "on ", "The ", " ", "3", "4.5", "1,000", "2-", "&amp;", "&quot;"],
    *[
        "&lt;",
        "<skipped>",
        *".,-'!?$€“«…—/(",
        *"猫在上。，あ한🙂é½",
        *"\t\xa0\u2028\u3000\x1c\x85\u200b",
    ],
]
LINES = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


def assert_agrees(folder, hypotheses, references, tokenize):
    files = [
        write_lines(folder / str(i), lines) for i, lines in enumerate([hypotheses, *references])
    ]
    ours = report("eval", *files, "--tokenize", tokenize)
    bleu = sacrebleu.corpus_bleu(hypotheses, references, tokenize=tokenize)
    assert ours["bleu"] == pytest.approx(bleu.score, abs=1e-6)
    assert ours["chrf"] == pytest.approx(
        sacrebleu.corpus_chrf(hypotheses, references).score, abs=1e-6
    )
    return ours


@pytest.mark.parametrize("tokenize", TOKENIZERS)
def test_real_translations(model, tmp_path, tokenize):
    hypotheses = translate(model, read_lines(TATOEBA / "test.it"))
    ours = assert_agrees(tmp_path, hypotheses, [read_lines(TATOEBA / "test.en")], tokenize)
    assert ours["bleu"] > 5
    assert f"tok:{tokenize}" in ours["signature"]


@pytest.mark.parametrize("tokenize", TOKENIZERS)
@settings(max_examples=60)
@given(
    rows=st.lists(st.tuples(LINES, LINES, LINES), min_size=1, max_size=6), sets=st.integers(1, 2)
)
def test_any_text(tmp_path_factory, tokenize, rows, sets):
    hypotheses = [a + b for a, b, _ in rows]
    references = [[a + c for a, _, c in rows], [c + b for _, b, c in rows]]
    assert_agrees(tmp_path_factory.mktemp("eval"), hypotheses, references[:sets], tokenize)


def test_a_model_is_judged_as_its_output_is(model, tmp_path):
    source, target = TATOEBA / "test.it", TATOEBA / "test.en"
    lesto("translate", model, "-i", source, "-o", tmp_path / "out")
    expected = report("eval", tmp_path / "out", target)
    assert report("eval", model, "--src", source, "--tgt", target) == expected


def test_a_zero_is_explained(tmp_path):
    chinese = write_lines(tmp_path / "zh", ["猫在垫子上坐着"])
    result = lesto("eval", chinese, chinese)
    assert result.stdout.startswith("BLEU 0.00  chrF 100.00")
    assert "--tokenize zh" in result.stderr


def test_unequal_files_are_refused(tmp_path):
    line = refusal("eval", write_lines(tmp_path / "a", "xyz"), write_lines(tmp_path / "b", "xy"))
    assert "has 3 lines" in line
    assert "has 2" in line
