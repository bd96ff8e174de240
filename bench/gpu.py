"""Each GPU driver that has a device, beside PyTorch, cuRAND and CUB. scripts/gpu_report runs it."""

import subprocess
import sys
import tempfile
from typing import Any

from bench.measure import ROOT, figures, lesto, run, table
from bench.training import SHAPES

# Presets, and batches of so many sentences of such a length.
STEPS = [("small", 256, 32), ("base", 256, 32), ("base", 8, 256)]


def _pytorch_ms(preset: str, batch: int, length: int) -> float:
    """Compiled, if that is faster and takes no more than a minute and a half."""
    words = [
        sys.executable,
        ROOT / "bench/torch_steps.py",
        "cuda",
        SHAPES[preset],
        32000,
        batch,
        length,
        30,
    ]
    times = [float(run(*words).report["step_ms"])]
    try:
        times.append(run("timeout", 90, *words, "compile").report["step_ms"])
    except SystemExit:
        print("bench: torch.compile did not finish, so this is eager PyTorch", file=sys.stderr)
    return min(times)


def _training(drivers: list[str]) -> str:
    rows = []
    for preset, batch, length in STEPS:
        flags = ["--preset", preset, "--vocab", 32000, "--batch", batch, "--length", length]
        row = {"Milliseconds a step": f"`{preset}`, {batch} x {length}"}
        for driver in drivers:
            row[driver] = (
                f"{lesto('bench', 'train', *flags, '--device', driver).report['step_ms']:.1f}"
            )
        if "cuda" in drivers:
            row["PyTorch, bf16"] = f"{_pytorch_ms(preset, batch, length):.1f}"
        rows.append(row)
    return table(rows)


def _nvidia_peers() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        compiler = [
            "nvcc",
            "-O3",
            "-std=c++17",
            "-arch=native",
            "-lcurand",
            "-o",
            f"{folder}/peers",
        ]
        subprocess.run([*compiler, str(ROOT / "bench/cuda_peers.cu")], check=True)
        return run(f"{folder}/peers").report


def _rows(suite: str, driver: str, *flags: object) -> list[dict[str, str]]:
    return figures(lesto("bench", suite, "--device", driver, "--seconds", 0.1, *flags).report)


def main() -> None:
    drivers = sorted(
        {device["id"].split(":")[0] for device in lesto("devices").report["devices"]} - {"cpu"}
    )
    peers = _nvidia_peers() if "cuda" in drivers else {}
    for driver in drivers:
        fills = _rows("random", driver, "--elements", 2**28)
        fills = [row | {"cuRAND": str(peers.get(row["fill"], ""))} for row in fills]
        print(f"\n{driver}: GiB/s\n\n{table(fills)}")
        routes = table(_rows("histogram", driver))
        print(f"\n{driver}: milliseconds; CUB counts in {peers.get('histogram_ms')}\n\n{routes}")
        print(f"\n{driver}: microseconds\n\n{table(_rows('crossover', driver))}", flush=True)
    print(f"\n{_training(drivers)}")


if __name__ == "__main__":
    main()
