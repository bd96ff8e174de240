"""Makes examples/tatoeba from aligned files, holding out a test set that training has not seen.

usage: split_tatoeba.py ITALIAN ENGLISH FOLDER
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path

TEST_PAIRS = 500

Pair = tuple[str, str]


def families(pairs: list[Pair]) -> list[list[Pair]]:
    """Groups the pairs that a chain of shared sentences links, whatever their case and marks."""
    parents: dict[str, str] = {}

    def root(sentence: str) -> str:
        key = re.sub(r"\W", "", sentence.casefold())
        while key != (parent := parents.get(key, key)):
            key = parent
        return key

    for italian, english in pairs:
        parents[root(italian)] = root(english)
    groups = defaultdict(list)
    for pair in pairs:
        groups[root(pair[0])].append(pair)
    return list(groups.values())


def main(italian: Path, english: Path, folder: Path) -> None:
    sides = (
        path.read_text(encoding="utf-8").rstrip("\n").split("\n") for path in (italian, english)
    )
    groups = families(list(zip(*sides, strict=True)))
    random.Random(1).shuffle(groups)
    parts = {
        "test": [group[0] for group in groups[:TEST_PAIRS]],
        "train": [pair for group in groups[TEST_PAIRS:] for pair in group],
    }
    for name, pairs in parts.items():
        for side, language in enumerate(("it", "en")):
            text = "".join(pair[side] + "\n" for pair in pairs)
            (folder / f"{name}.{language}").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
