"""The four families on the first OpenCL device, beside the CPU."""

import numpy as np
import pytest

import lesto
from tests.support.program import python

pytestmark = pytest.mark.usefixtures("opencl")
RANDOM = np.random.default_rng(1)


def both(call):
    return call(device="opencl"), call(device="cpu")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_products(dtype):
    def matrix(*shape):
        return RANDOM.integers(-9, 9, shape).astype(dtype)

    for a, b in [
        (matrix(65, 17), matrix(17, 63)),
        (matrix(33, 300).T, matrix(260, 33).T),
        (matrix(40, 60)[::-2, ::3], matrix(20)),
        (matrix(500, 3, 3), matrix(3, 2)),
        (matrix(2, 70, 5), matrix(2, 9, 5).transpose(0, 2, 1)),
        (matrix(4, 0), matrix(0, 5)),
        (matrix(0, 4), matrix(4, 5)),
    ]:
        out = np.full((*(a @ b).shape, 2), np.nan, dtype)
        np.testing.assert_array_equal(lesto.matmul(a, b, out=out[..., 0], device="opencl"), a @ b)
        lesto.gemm(a, b, alpha=2, beta=-3, out=out[..., 0], device="opencl")
        lesto.gemm(a * np.nan, b, alpha=0, beta=2, out=out[..., 0], device="opencl")
        np.testing.assert_array_equal(out[..., 0], -2 * (a @ b))
        assert np.isnan(out[..., 1]).all()


FILLS = [
    *(("bits", (), {"dtype": dtype}) for dtype in ("bool", "u1", "u8", "V16")),
    *(("random", (), {"dtype": dtype}) for dtype in ("f2", "f4", "f8", "U1")),
    *(
        (name, (), {"dtype": dtype})
        for name in ("standard_normal", "standard_exponential")
        for dtype in ("f4", "f8")
    ),
    ("integers", (-100, 101), {"dtype": "i1"}),
    ("integers", (0, 2**16), {"dtype": "u2"}),
    ("integers", (5, 2**31 + 7), {"dtype": "u4"}),
    ("integers", (0, 2**32), {"dtype": "i8"}),
    ("integers", (-(2**62), 2**62 + 99), {"dtype": "i8"}),
    ("choice", (7,), {"p": [0, 1, 2, 3, 0, 0.5, 9]}),
]


@pytest.mark.parametrize(("method", "bounds", "options"), FILLS, ids=str)
def test_fills_have_the_cpus_bits(method, bounds, options):
    for position, size, chunk_length in [
        (0, 200_001, 32),
        (33, 1, 32),
        (2**62 + 7, 5000, 1),
        (1001, 150_000, 4096),
        (64, 0, 32),
    ]:
        results = []
        for device in ("opencl", "cpu"):
            generator = lesto.Generator(
                key=(1, 2, 3, 4), position=position, chunk_length=chunk_length
            )
            values = getattr(generator, method)(*bounds, size=size, device=device, **options)
            results.append((values.tobytes(), generator.position))
        assert results[0] == results[1], position


KERNELS = "linear poly rbf laplacian sigmoid cosine chi2 additive_chi2".split()
KERNELS += "matern12 matern32 matern52 cauchy wave".split()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_kernel_matrices(dtype):
    x, y = (RANDOM.random((rows, 19)).astype(dtype) for rows in (66, 130))
    x[0] = y[0] = 0
    close = {"rtol": 300 * np.finfo(dtype).eps, "atol": 30 * np.finfo(dtype).eps}
    betas = [
        (kernel, {"beta": beta})
        for kernel in ("power", "log")
        for beta in (0.7, 1, 2, 3, 200, np.inf)
    ]
    for kernel, options in [*((kernel, {}) for kernel in KERNELS), *betas]:
        got, want = (
            lesto.kernel_matrix(x, y[::-1], kernel, device=d, **options) for d in ("opencl", "cpu")
        )
        np.testing.assert_allclose(got, want, err_msg=kernel, **close)
        own = lesto.kernel_matrix(x, kernel=kernel, device="opencl", **options)
        np.testing.assert_array_equal(own, own.T)
    np.testing.assert_allclose(
        *both(lambda device: lesto.kernel_matvec(x, y, y[:, :3], device=device)), **close
    )
    huge = x * np.finfo(dtype).max ** 0.75
    np.testing.assert_array_equal(
        *both(lambda device: lesto.kernel_matrix(huge, kernel="power", device=device))
    )
    with pytest.raises(lesto.Error, match="row 0, column 0 of y"):
        lesto.kernel_matrix(x, y * np.nan, device="opencl")


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_nearest_gives_ties_to_the_lower_index(metric):
    y = np.tile(RANDOM.random((300, 5)), (2, 1))
    for k in (0, 5, 600):
        got, want = (lesto.nearest(y[:9] + 0.01, y, k, metric, device=d) for d in ("opencl", "cpu"))
        np.testing.assert_allclose(got[0], want[0], atol=1e-14)
        np.testing.assert_array_equal(got[1], want[1])


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        ("add", "f4"),
        ("add", "f8"),
        ("add", "i4"),
        ("min", "f4"),
        ("max", "f8"),
        ("min", "i8"),
        ("max", "u4"),
        ("multiply", "i8"),
        ("multiply", "f4"),
        ("and", "u4"),
        ("or", "u8"),
        ("xor", "i4"),
    ],
)
def test_reductions(op, dtype):
    for used, shape in [(1, (9000,)), (100, (9000, 3)), (20_000, (9000,))]:
        indices = RANDOM.integers(-1, used, 9000, dtype=np.int32)
        values = RANDOM.integers(-50, 50, shape).astype(dtype)
        if dtype[0] == "f" and used > 1:
            values[:9], values[9], values[10] = -0.0, np.nan, np.inf
        got, want = (
            lesto.reduce_by_index(
                indices, values, 20_000, op, skip_out_of_range=True, device=device
            )
            for device in ("opencl", "cpu")
        )
        np.testing.assert_array_equal(got, want)
        numbers = want == want
        np.testing.assert_array_equal(np.signbit(got)[numbers], np.signbit(want)[numbers])


def test_counts_histograms_and_stray_indices():
    x = RANDOM.normal(size=5000)
    x[:3] = np.nan, 2, -2
    for bins in (10, [-2, -1, -1, 0.5, 2]):
        counts, _ = lesto.histogram(x, bins, (-2, 2), device="opencl")
        np.testing.assert_array_equal(counts, np.histogram(x, bins, (-2, 2))[0])
    out = np.ones(3, np.int64)
    with pytest.raises(lesto.Error, match="index -4 at position 2"):
        lesto.reduce_by_index([0, 1, -4, 3], out=out, device="opencl")
    np.testing.assert_array_equal(
        lesto.reduce_by_index([2, 0, 2], out=out, device="opencl"), [2, 1, 3]
    )


def test_a_sum_of_ones_does_not_stall():
    indices, ones = np.zeros(20_000_000, np.int32), np.broadcast_to(np.float32(1), 20_000_000)
    assert lesto.reduce_by_index(indices, ones, 1, device="opencl") == pytest.approx(
        [2e7], rel=1e-5
    )


def test_threads_share_a_device_and_a_forked_child_is_told_why_not():
    script = """if True:
        import os, lesto
        from concurrent.futures import ThreadPoolExecutor
        def fill(seed, device="opencl"):
            return lesto.Generator(seed).bits(9999, device=device).tobytes()
        with ThreadPoolExecutor(4) as pool:
            fills = list(pool.map(fill, range(50)))
        print(fills == [fill(n, "cpu") for n in range(50)], flush=True)
        if os.fork() == 0:
            try:
                fill(1)
            except lesto.Error as error:
                print("spawn" in str(error), len(fill(1, "auto")), flush=True)
            os._exit(0)
        os.wait()"""
    assert python("-c", script) == "True\nTrue 79992\n"
