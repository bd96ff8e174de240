"""Two ranks beside two threads, and an estimate for many from what a step computes and sends."""

import math
import tempfile
from statistics import median

from bench.measure import PROGRAM, run, table
from bench.training import CORPUS, ROUNDS

TOKENS = 2048
# Bytes a second for each rank, and seconds for each message that a rank sends.
NETWORKS = {"10 Gb/s": (1.0e9, 10e-6), "100 Gb/s": (10e9, 2e-6)}


def _train(*launcher: object) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        flags = (
            f"--preset small --vocab 8000 --batch-tokens {TOKENS} --steps 50 --dropout 0".split()
        )
        flags += ["--optimizer", "adam"]
        threads = ["--threads", 1 if launcher else 2, "--device", "cpu"]
        return run(
            *launcher,
            PROGRAM,
            "train",
            *CORPUS,
            *flags,
            *threads,
            "--out",
            folder,
            "--json",
            "--quiet",
        ).report


def _efficiency(
    ranks: int, compute: float, parameters: float, network: tuple[float, float]
) -> float:
    """With nothing overlapped. Gradients go out and weights come back, in the same buckets."""
    rate, overhead = network
    buckets = math.ceil(parameters / max(2**19, 16384 * ranks))
    sent = 2 * 4 * parameters * (ranks - 1) / ranks
    return compute / (compute + sent / rate + 2 * (buckets + 1) * (ranks - 1) * overhead)


def compare() -> str:
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 2]
    rounds = [(_train(), _train(*mpirun)) for _ in range(ROUNDS)]
    rows, rates = [], []
    for name, reports in zip(
        ("One rank of two threads", "Two ranks of one"), zip(*rounds, strict=True), strict=True
    ):
        rates.append(median(report["target_tokens_per_second"] for report in reports))
        last = reports[-1]
        rows.append(
            {
                "`small`": name,
                "Tokens": str(last["target_tokens"]),
                "Loss": f"{last['loss']:.4f}",
                "Tokens/s": f"{rates[-1]:.0f}",
                "Ratio": f"{rates[-1] / rates[0]:.2f}x",
            }
        )
    compute, parameters = TOKENS / rates[0], rounds[0][0]["parameters"]
    estimates = [
        {"Estimated efficiency": f"{name}, {batches} x {TOKENS} tokens a rank"}
        | {
            f"{n} ranks": f"{_efficiency(n, batches * compute, parameters, network):.0%}"
            for n in (8, 32, 64, 256)
        }
        for name, network in NETWORKS.items()
        for batches in (1, 4)
    ]
    basis = f"{1e3 * compute:.0f} ms a batch, {parameters} parameters"
    return f"{table(rows)}\n\n{basis}\n\n{table(estimates)}"
