"""Translating and scoring."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lesto import _lesto
from lesto._arguments import FilePath, languages, path, real, text, texts, thread_count, whole
from lesto._corpus import Corpus, Data
from lesto._hub import fetch

Pairs = Data | Mapping[str, str]


def _search(
    beam: int | None, length_penalty: float | None, max_length: int | None, batch_tokens: int | None
) -> dict[str, Any]:
    counts = {"beam": beam, "max_length": max_length, "batch_tokens": batch_tokens}
    penalty = None if length_penalty is None else real("length_penalty", length_penalty)
    return {name: None if n is None else whole(name, n) for name, n in counts.items()} | {
        "length_penalty": penalty
    }


def _warn(doubts: list[str]) -> None:
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=3)


class Translator:
    """A model folder, or a Hugging Face model by its name, loaded. Threads may share one."""

    def __init__(
        self,
        folder: FilePath,
        precision: str = "auto",
        threads: int | None = None,
        device: str = "auto",
    ) -> None:
        model = fetch(path("folder", folder))
        self._core = _lesto.Translator(
            model, text("device", device), text("precision", precision), thread_count(threads)
        )
        self._languages = _lesto.languages_of(model)

    def translate(
        self,
        lines: Iterable[str],
        beam: int | None = None,
        *,
        length_penalty: float | None = None,
        max_length: int | None = None,
        batch_tokens: int | None = None,
        raw: bool = False,
        langs: Sequence[str] | str | None = None,
        glossary: Pairs | None = None,
        memory: Pairs | None = None,
    ) -> list[str]:
        """One translation for each line. Unless `raw`, each line break in it stays where it is.

        The arguments are the flags of `lesto translate`. The beam is the model's, usually 4.
        A glossary or memory is a dict, or any corpus that `lesto.train` takes.
        """
        settings = _search(beam, length_penalty, max_length, batch_tokens) | {"raw": bool(raw)}
        settings |= self._references(langs, glossary, memory, None)
        translations, doubts = self._core.translate(texts("lines", lines), settings)
        _warn(doubts)
        return translations

    def translate_file(
        self,
        input: FilePath,
        output: FilePath,
        beam: int | None = None,
        *,
        length_penalty: float | None = None,
        max_length: int | None = None,
        batch_tokens: int | None = None,
        langs: Sequence[str] | str | None = None,
        glossary: Pairs | None = None,
        memory: Pairs | None = None,
        encoding: str | None = None,
    ) -> dict[str, int]:
        """Fills in a PO, POT, XLIFF or SRT file, by its extension; any other is lines of text.

        `output` is written whole or not at all, and for a document may be `input`. Returns how
        many units were `translated` and `kept`, and how many `warnings` there were.
        """
        settings = _search(beam, length_penalty, max_length, batch_tokens) | {"raw": False}
        settings |= self._references(langs, glossary, memory, encoding)
        report, doubts = self._core.translate_file(
            path("input", input), path("output", output), settings
        )
        _warn(doubts)
        return report

    def _references(
        self,
        langs: Sequence[str] | str | None,
        glossary: Pairs | None,
        memory: Pairs | None,
        encoding: str | None,
    ) -> dict[str, Any]:
        given = languages(langs)

        def parts(name: str, pairs: Pairs | None) -> object:
            data = pairs.items() or None if isinstance(pairs, Mapping) else pairs
            return Corpus(name, data, None, None, None, given or self._languages).parts

        return {
            "langs": given,
            "glossary": parts("glossary", glossary),
            "memory": parts("memory", memory),
            "encoding": "" if encoding is None else text("encoding", encoding),
        }

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        """The natural log of each target's probability, its end token included.

        bf16 leaves a score two good decimals; for more, open the model with precision="f32".
        """
        return self._core.score(texts("sources", sources), texts("targets", targets))
