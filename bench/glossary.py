"""Translating with a glossary whose terms come from the references, and without."""

import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from bench.measure import PROGRAM, lesto, table
from bench.training import CORPUS, TEST, TRAIN

TERMS = 200
ROUNDS = 7


def _words(*files: Path) -> list[set[str]]:
    lines = [line for file in files for line in file.read_text().split("\n")[:-1]]
    return [set(re.findall(r"\w+", line)) for line in lines]


def candidates() -> dict[str, str]:
    """Each test word with the word that goes with it best, if all its references have that."""
    sources, targets = (_words(*files) for files in zip(TRAIN, TEST, strict=True))
    common: dict[str, set[str]] = {}
    for source, reference in zip(_words(TEST[0]), _words(TEST[1]), strict=True):
        for word in source:
            common[word] = common.get(word, reference) & reference
    together: dict[str, Counter[str]] = {word: Counter() for word in common}
    for source, target in zip(sources, targets, strict=True):
        for word in source & common.keys():
            together[word].update(common[word] & target)
    in_sources, in_targets = (Counter(w for line in s for w in line) for s in (sources, targets))
    terms = {}
    for word, counts in sorted(together.items()):
        dice = {t: 2 * n / (in_sources[word] + in_targets[t]) for t, n in sorted(counts.items())}
        best = max(dice, key=dice.__getitem__, default="")
        if len(word) > 3 and len(best) > 2 and dice[best] > 0.2:
            terms[word] = best
    return terms


def uses(terms: dict[str, str], output: Path) -> list[tuple[str, bool]]:
    """For each term in each source, whether the translation has it."""
    return [
        (word, terms[word].lower() in {each.lower() for each in translation})
        for source, translation in zip(_words(TEST[0]), _words(output), strict=True)
        for word in sorted(source & terms.keys())
    ]


def compare() -> str:
    if not TEST[0].exists():
        return f"Skipped what needs {TEST[0].parent}."
    with tempfile.TemporaryDirectory() as name:
        model = Path(name, "model")
        lesto("train", *CORPUS, "--minutes", 1, "--out", model)
        return measure(model, Path(name))


def measure(model: Path, folder: Path) -> str:
    def translate(name: str, *flags: object) -> float:
        command = [
            PROGRAM,
            "translate",
            model,
            "-i",
            TEST[0],
            "-o",
            folder / name,
            "--quiet",
            *flags,
        ]
        start = time.monotonic()
        subprocess.run(list(map(str, command)), check=True)
        return time.monotonic() - start

    translate("free")
    known = candidates()
    missed = sorted({word for word, there in uses(known, folder / "free") if not there})
    rows = []
    for name, pool in (("Any", sorted(known)), ("That the model misses", missed)):
        terms = {word: known[word] for word in random.Random(1).sample(pool, min(TERMS, len(pool)))}
        glossary = folder / "terms.tsv"
        glossary.write_text("".join(f"{word}\t{term}\n" for word, term in terms.items()))
        ratios = [
            translate("free") / translate("bound", "--glossary", glossary) for _ in range(ROUNDS)
        ]
        found = [[there for _, there in uses(terms, folder / run)] for run in ("free", "bound")]
        bleu = [lesto("eval", folder / run, TEST[1]).report["bleu"] for run in ("free", "bound")]
        rows.append(
            {
                "Terms": f"{name}, {len(terms)}",
                "Uses": str(len(found[0])),
                "Met, without": str(sum(found[0])),
                "With": str(sum(found[1])),
                "BLEU, without": f"{bleu[0]:.1f}",
                "BLEU, with": f"{bleu[1]:.1f}",
                "Speed": f"{median(ratios):.2f}x",
            }
        )
    return table(rows)
