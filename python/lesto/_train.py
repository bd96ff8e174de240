"""Training."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypedDict

from lesto import _lesto
from lesto._arguments import (
    FilePath,
    languages,
    path,
    real,
    text,
    texts,
    thread_count,
    whole,
    wrong_type,
)
from lesto._hub import fetch
from lesto._lesto import Error

Pairs = Iterable[Sequence[str]]


class ValidationReport(TypedDict):
    loss: float
    pairs: int


class Quality(TypedDict):
    bleu: float
    chrf: float


class TrainReport(TypedDict):
    """With the names of `lesto train --json`."""

    steps: int
    target_tokens: int
    train_seconds: float
    target_tokens_per_second: float
    loss: float
    parameters: int
    stopped: str
    kept_step: int
    validation: ValidationReport | None
    before: Quality | None
    after: Quality | None


class _Listener:
    """Plain lines on standard error, which suit a log and a notebook alike."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._last = time.monotonic()

    def note(self, line: str) -> None:
        if not self._quiet:
            print(line, file=sys.stderr, flush=True)

    def stepped(self, progress: dict[str, float], done: float, seconds_left: float) -> None:
        if done >= 1 or time.monotonic() - self._last >= 10:
            self._last = time.monotonic()
            self.note(
                f"{done:4.0%}  step {progress['steps']}  loss {progress['loss']:.3f}  "
                f"{progress['target_tokens_per_second']:.0f} tokens/s  {seconds_left:.0f} s left"
            )

    def validated(self, step: int, loss: float) -> None:
        self.note(f"Step {step}: validation loss {loss:.3f}")

    def finished(self, report: TrainReport) -> None:
        if report["kept_step"] == 0:
            self.note("Nothing improved on the starting model, so that is what was saved")
        for name, quality in (("Before", report["before"]), ("After", report["after"])):
            if quality:
                self.note(f"{name}: BLEU {quality['bleu']:.2f}, chrF {quality['chrf']:.2f}")


def _pair(name: str, value: object) -> list[str]:
    # A dict or a set would be read by its keys, or in no order.
    unordered = isinstance(value, str | bytes | Mapping | set | frozenset)
    sides = [] if unordered or not isinstance(value, Iterable) else list(value)
    if len(sides) != 2:
        raise wrong_type(name, "a source and a target", value)
    return texts(name, sides)


def _corpus(name: str, pairs: object, src: object, tgt: object, encoding: object) -> dict[str, Any]:
    prefix = "valid_" if name == "valid" else ""
    if isinstance(pairs, str | bytes | os.PathLike):
        raise Error(
            f"{name}: this release reads aligned text only; give {prefix}src and {prefix}tgt"
        )
    if pairs is not None and not isinstance(pairs, Iterable):
        raise wrong_type(name, "pairs of a source and a target", pairs)
    listed = [] if pairs is None else [_pair(f"{name}[{i}]", pair) for i, pair in enumerate(pairs)]
    if pairs is not None and not listed:
        raise Error(f"{name}: expected pairs, got none")
    return {
        "pairs": listed,
        "src": b"" if src is None else path(f"{prefix}src", src),
        "tgt": b"" if tgt is None else path(f"{prefix}tgt", tgt),
        "encoding": "" if encoding is None else text("encoding", encoding),
    }


def _optional(check: Callable[[str, object], object], **values: object) -> dict[str, object]:
    return {name: None if value is None else check(name, value) for name, value in values.items()}


def train(
    pairs_or_path: Pairs | None = None,
    out: FilePath | None = None,
    init: FilePath | None = None,
    *,
    src: FilePath | None = None,
    tgt: FilePath | None = None,
    valid: Pairs | None = None,
    valid_src: FilePath | None = None,
    valid_tgt: FilePath | None = None,
    encoding: str | None = None,
    langs: Sequence[str] | str | None = None,
    preset: str | None = None,
    width: int | None = None,
    heads: int | None = None,
    inner: int | None = None,
    layers: int | Sequence[int] | None = None,
    vocab: int | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    batch_tokens: int | None = None,
    accumulate: int | None = None,
    optimizer: str | None = None,
    lr: float | None = None,
    dropout: float | None = None,
    inner_dropout: float | None = None,
    seed: int = 1,
    precision: str = "auto",
    threads: int | None = None,
    device: str = "auto",
    quiet: bool = False,
) -> TrainReport:
    """Trains a model on (source, target) pairs, or on the files `src` and `tgt`, and saves it.

    `out` is the new model's folder, and `init` a model to fine-tune. The other arguments are the
    flags of `lesto train`. After the first step, Ctrl-C saves before it raises KeyboardInterrupt.
    """
    folder = path("out", out)
    if pairs_or_path is None and src is None and tgt is None:
        raise Error("expected pairs, or src and tgt, got neither")
    layers = () if layers is None else layers
    settings = {
        **_optional(text, preset=preset, optimizer=optimizer),
        **_optional(whole, width=width, heads=heads, inner=inner, vocab=vocab, steps=steps),
        **_optional(whole, epochs=epochs, batch_tokens=batch_tokens, accumulate=accumulate),
        **_optional(real, minutes=minutes, lr=lr, dropout=dropout, inner_dropout=inner_dropout),
        "langs": languages(langs),
        "layers": [
            whole("layers", n) for n in (layers if isinstance(layers, Iterable) else [layers])
        ],
        "seed": whole("seed", seed, 0, 2**64 - 1),
        "precision": text("precision", precision),
        "threads": thread_count(threads),
        "device": text("device", device),
        "valid": _corpus("valid", valid, valid_src, valid_tgt, encoding),
    }
    corpus = _corpus("pairs", pairs_or_path, src, tgt, encoding)
    settings["init"] = None if init is None else fetch(path("init", init))
    listener = _Listener(quiet)
    report: TrainReport = _lesto.train(corpus, folder, settings, listener)
    listener.finished(report)
    return report
