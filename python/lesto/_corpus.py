"""A corpus as the extension takes it: the files that it reads itself, and a stream of the rest."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from lesto import _lesto
from lesto._arguments import FilePath, path, text, wrong_type
from lesto._lesto import Error

Data = FilePath | Iterable[FilePath] | Iterable[Sequence[str]] | Iterable[Mapping[str, Any]]

_PAIRS_AT_ONCE = 1000


def _is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _is_parquet(file: bytes) -> bool:
    if not os.path.isfile(file) or not os.access(file, os.R_OK):
        return False  # a pipe can be read only once
    with open(file, "rb") as opened:
        return opened.read(4) == b"PAR1"


def _parquet_rows(file: bytes) -> Iterator[object]:
    name = os.fsdecode(file)
    try:
        import pyarrow.parquet
    except ImportError:
        raise Error(f"{name} is Parquet; to read it, `pip install pyarrow`") from None
    try:
        with open(file, "rb") as opened:
            table = pyarrow.parquet.ParquetFile(opened, buffer_size=1 << 20, pre_buffer=False)
            for batch in table.iter_batches(_PAIRS_AT_ONCE, use_threads=False):
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise Error(f"{name} is damaged ({error}); copy or download it again") from None


class Corpus:
    """Reads one row at once, since its keys may name the languages, and the rest when asked."""

    def __init__(
        self, name: str, data: object, src: object, tgt: object, encoding: object, wanted: list[str]
    ) -> None:
        self.languages = wanted
        self._name = name
        self._keys: dict[tuple[object, ...], list[str]] = {}
        files, rows = ([], iter(())) if data is None else self._sort_out(data)
        pairs = itertools.starmap(self._pair, enumerate(rows))
        first = list(itertools.islice(pairs, 1))
        if data is not None and not files and not first:
            raise Error(f"{name}: expected pairs, got none")
        rest = itertools.chain(first, pairs)
        prefix = "valid_" if name == "valid" else ""
        self.parts = {
            "data": files,
            "more": (lambda: list(itertools.islice(rest, _PAIRS_AT_ONCE))) if first else None,
            "src": b"" if src is None else path(f"{prefix}src", src),
            "tgt": b"" if tgt is None else path(f"{prefix}tgt", tgt),
            "encoding": "" if encoding is None else text("encoding", encoding),
        }

    def _sort_out(self, data: object) -> tuple[list[bytes], Iterator[object]]:
        if _is_path(data):
            data = [data]
        # A data frame, or a dataset's dict of splits, would be read by its keys.
        if hasattr(data, "keys") or not isinstance(data, Iterable):
            expected = 'files, pairs or rows, such as dataset["train"] or frame.to_dict("records")'
            raise wrong_type(self._name, expected, data)
        items = iter(data)
        first = list(itertools.islice(items, 1))
        items = itertools.chain(first, items)
        if not first or not _is_path(first[0]):
            return [], items
        files = [path(self._name, item) for item in items]
        parquet = list(filter(_is_parquet, files))
        rows = itertools.chain.from_iterable(map(_parquet_rows, parquet))
        return [file for file in files if file not in parquet], rows

    def _pair(self, number: int, row: object) -> tuple[str, str]:
        name = f"{self._name}[{number}]"
        if row is None:
            return "", ""
        if isinstance(row, Mapping):
            inner = row.get("translation")
            sides = self._sides(name, inner if isinstance(inner, Mapping) else row)
        else:
            ordered = isinstance(row, Iterable) and not isinstance(
                row, str | bytes | set | frozenset
            )
            sides = list(row) if isinstance(row, Iterable) and ordered else []
        if len(sides) != 2:
            raise wrong_type(name, "a source and a target", row)
        # A table's empty cell is None, or NaN.
        source, target = (
            "" if side is None or side != side else text(f"{name}[{i}]", side)
            for i, side in enumerate(sides)
        )
        return source, target

    def _sides(self, name: str, row: Mapping[object, object]) -> list[object]:
        keys = tuple(row)
        if keys not in self._keys:
            names = [key for key in keys if isinstance(key, str)]
            try:
                self._keys[keys], self.languages = _lesto.sides_among(names, self.languages, name)
            except Error:
                if not self._keys:
                    raise
                return [None, None]  # one odd row is counted as empty
        return [row[key] for key in self._keys[keys]]
