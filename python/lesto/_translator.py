"""Translating and scoring."""

import warnings
from collections.abc import Iterable, Sequence

from lesto import _lesto
from lesto._arguments import FilePath, languages, path, real, text, texts, thread_count, whole
from lesto._hub import fetch


class Translator:
    """A model folder, or a Hugging Face model by its name, loaded. Threads may share one."""

    def __init__(
        self,
        folder: FilePath,
        precision: str = "auto",
        threads: int | None = None,
        device: str = "auto",
    ) -> None:
        self._core = _lesto.Translator(
            fetch(path("folder", folder)),
            text("device", device),
            text("precision", precision),
            thread_count(threads),
        )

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
    ) -> list[str]:
        """One translation for each line. Unless `raw`, each line break in it stays where it is.

        The arguments are the flags of `lesto translate`. The beam is the model's, usually 4.
        """
        translations, doubts = self._core.translate(
            texts("lines", lines),
            None if beam is None else whole("beam", beam),
            None if length_penalty is None else real("length_penalty", length_penalty),
            None if max_length is None else whole("max_length", max_length),
            None if batch_tokens is None else whole("batch_tokens", batch_tokens),
            bool(raw),
            languages(langs),
        )
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        return translations

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        """The natural log of each target's probability, its end token included.

        bf16 leaves a score two good decimals; for more, open the model with precision="f32".
        """
        return self._core.score(texts("sources", sources), texts("targets", targets))
