"""Large corpora: the time and memory that reading and preparing them take."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from xml.sax.saxutils import escape

from bench.measure import PROGRAM, Run, lesto, run, table
from bench.training import MULTI30K

PAIRS = 10_000_000
TMX_BYTES = 10**9


def _write(folder: Path) -> None:
    """Multi30k's sentences over and over, numbered so that none is a duplicate."""
    sides = {
        code: (MULTI30K / f"train.{code}").read_text().split("\n")[:-1] for code in ("de", "en")
    }
    for code, lines in sides.items():
        with open(folder / code, "w") as file:
            file.writelines(f"{lines[i % len(lines)]} {i}\n" for i in range(PAIRS))
    with open(folder / "a.tmx", "w") as tmx, open(folder / "de") as de, open(folder / "en") as en:
        written = tmx.write("<tmx><body>\n")
        while written < TMX_BYTES:
            written += tmx.write(
                f'<tu><tuv xml:lang="de"><seg>{escape(next(de))}</seg></tuv>'
                f'<tuv xml:lang="en"><seg>{escape(next(en))}</seg></tuv></tu>\n'
            )
        tmx.write("</body></tmx>\n")


def prepare() -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write(folder)
        last_pair = f'"$0" corpus --quiet --data "{folder}/a.tmx" | tail -n 1'
        corpus = ["--src", folder / "de", "--tgt", folder / "en", "--out", folder / "model"]
        jobs: dict[str, Callable[[], Run]] = {
            "`corpus` on a TMX of 1 GB": lambda: run("sh", "-c", last_pair, PROGRAM),
            "`train`, ten million pairs, 200 steps of `micro`": lambda: lesto(
                "train", *corpus, "--preset", "micro", "--steps", 200
            ),
        }
        rows = []
        for job, call in jobs.items():
            start = time.monotonic()
            mib = call().peak_mib
            rows.append(
                {"Job": job, "Seconds": f"{time.monotonic() - start:.0f}", "MiB": f"{mib:.0f}"}
            )
    return table(rows)
