"""Random fills, beside NumPy's Generator."""

from functools import partial

import numpy as np

import lesto
from bench.measure import best_seconds, own_table, table

ELEMENTS = 2**26


def compare() -> str:
    ours = lesto.Generator(1)
    peers = [np.random.Generator(bits(1)) for bits in (np.random.PCG64, np.random.SFC64)]
    rows = []
    for method in ("random", "standard_normal", "standard_exponential"):
        for dtype in ("float32", "float64"):
            out = np.ones(ELEMENTS, dtype)
            fills = [
                partial(getattr(ours, method), threads=1),
                *(getattr(peer, method) for peer in peers),
            ]
            own, default, fastest = (
                out.nbytes / 2**30 / best_seconds(partial(fill, dtype=dtype, out=out))
                for fill in fills
            )
            rows.append(
                {
                    "GiB/s on one thread": f"`{method}`, {dtype}",
                    "Lesto": f"{own:.2f}",
                    "NumPy, PCG64": f"{default:.2f}",
                    "NumPy, SFC64": f"{fastest:.2f}",
                    "Over the faster": f"{own / max(default, fastest):.1f}x",
                }
            )
    return f"{table(rows)}\n\n{own_table('random')}"
