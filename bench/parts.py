"""A training step by part, each against what limits it."""

from bench.measure import lesto, table
from bench.training import SHAPES

# Vocabulary, sentences, their length, threads and steps.
WORKLOADS = {
    "micro": (22470, 8, 128, 1, 30),
    "small": (8000, 128, 16, 2, 20),
    "base": (22470, 8, 256, 2, 4),
}


def _column(preset: str) -> dict[str, str]:
    vocabulary, sentences, length, threads, steps = WORKLOADS[preset]
    width, _, inner, layers = map(int, SHAPES[preset].split(","))
    flags = ["--preset", preset, "--vocab", vocabulary, "--batch", sentences, "--length", length]
    step = lesto("bench", "train", *flags, "--steps", steps, "--threads", threads).report
    peaks = (lesto("bench", "peak", "--threads", threads).report for _ in range(3))
    peak = max(report[f"{step['precision']}_gflops"] for report in peaks)
    tokens, narrow = sentences * length, 2 if step["precision"] == "bf16" else 4
    # Of a token's forward pass; the whole step does six operations for each.
    multiply_adds = {
        "projections": 12 * layers * width**2,
        "feed_forward": 4 * layers * width * inner,
        "output": width * vocabulary,
        "attention": 5 * layers * width * length,
    }
    least_bytes = {
        "norm": (16 + 6 * narrow) * (5 * layers + 2) * tokens * width,
        "loss": 2 * narrow * tokens * vocabulary,
        "optimizer": 36 * step["parameters"],
    }
    cells = {}
    for part, work in (multiply_adds | least_bytes).items():
        ms = step["layers"][part]["forward_ms"] + step["layers"][part]["backward_ms"]
        rate = (
            f"{6 * tokens * work / ms / 1e6 / peak:.0%} of peak"
            if part in multiply_adds
            else f"{work / ms / 1e6:.0f} GB/s"
        )
        cells[part.replace("_", "-")] = f"{ms / step['step_ms']:.0%}, at {rate}"
    return cells


def compare() -> str:
    columns = {f"`{preset}`": _column(preset) for preset in WORKLOADS}
    return table(
        [
            {"Share of a step": part} | {name: cells[part] for name, cells in columns.items()}
            for part in columns["`micro`"]
        ]
    )
