"""Runs the programs that are compared, and lays out their figures."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from timeit import timeit
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("LESTO", ROOT / "build/lesto"))
CORES = len(os.sched_getaffinity(0))
# Data and peers that may not be distributed with Lesto.
SHARED = ROOT.parent / "shared"


@dataclass
class Run:
    report: dict[str, Any]
    peak_mib: float


def run(*command: object, **environment: str) -> Run:
    """For a command whose last line is JSON."""
    words = [str(word) for word in command]
    print(*words, file=sys.stderr)
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"bench: {words[0]} failed")
    return Run(json.loads(output.splitlines()[-1]), usage.ru_maxrss / 1024)


def lesto(*args: object) -> Run:
    return run(PROGRAM, *args, "--json", "--quiet")


def blas_environment() -> dict[str, str]:
    """OpenBLAS falls back to kernels of half the speed on a processor that it does not know."""
    return (
        {"OPENBLAS_CORETYPE": "SkylakeX"}
        if "avx512" in lesto("bench", "peak").report["device"]
        else {}
    )


def best_seconds(call: Callable[[], object], seconds: float = 0.4) -> float:
    """Of at least three calls, and as many as fit in `seconds`."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        times.append(timeit(call, number=1))
    return min(times)


def figures(report: dict[str, Any]) -> list[dict[str, str]]:
    """The rows of what `lesto bench` measures by itself."""
    return [
        {k: v if isinstance(v, str) else f"{v:.2f}" for k, v in row.items()}
        for row in report["rows"]
    ]


def own_table(suite: str) -> str:
    report = lesto("bench", suite).report
    return f"{report['unit']}\n\n{table(figures(report))}"


def table(rows: list[dict[str, str]]) -> str:
    """In Markdown, with the first column of names and the others of figures."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] + ["--:"] * (len(columns) - 1)]
    lines += [[row.get(column, "") for column in columns] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
