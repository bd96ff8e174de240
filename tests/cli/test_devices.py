"""The whole engine on the first OpenCL device, which in CI is PoCL."""

import os
import shutil
import subprocess

import pytest

from tests.support.program import (
    SPECK,
    TATOEBA,
    command,
    lesto,
    model_files,
    read_lines,
    refusal,
    report,
    translate,
)

LINES = read_lines(TATOEBA / "test.it")[:40]
pytestmark = pytest.mark.usefixtures("opencl")


def test_every_operation_passes_the_check(tmp_path):
    # Optimising every kernel takes PoCL a minute, and the other tests run those that they use so.
    hurried = {"POCL_EXTRA_BUILD_FLAGS": "-cl-opt-disable", "XDG_CACHE_HOME": str(tmp_path)}
    found = report("devices", "--check", "--device", "opencl", env=os.environ | hurried)
    (device,) = (device for device in found["devices"] if "check" in device)
    assert set(device["check"].values()) == {"ok"}
    assert len(device["check"]) >= 20
    assert "PoCL" not in device["details"] or found["auto"] != device["id"]


def test_oclgrind_finds_no_race_or_stray_access(tmp_path):
    if not shutil.which("oclgrind"):
        pytest.skip("needs oclgrind")
    flags = ["--data-races", "--uniform-writes", "--check-api", "--local-mem-size", "32768"]
    check = command("devices", "--check", "--device", "opencl")
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run(
        ["oclgrind", *flags, *check], capture_output=True, text=True, env=environment
    )
    assert (done.returncode, done.stderr[:3000]) == (0, "")
    assert "Oclgrind" in done.stdout


def test_training_follows_the_cpu_and_repeats(corpus, tmp_path):
    flags = [*corpus, *"--width 48 --heads 2 --inner 80 --layers 2 --vocab 500 --steps 8".split()]
    flags += "--precision f32 --inner-dropout 0.1 --batch-tokens 600 --save-every 4".split()
    runs = {"cpu": "cpu", "device": "opencl", "again": "opencl:0"}
    cpu, device, _ = (
        report("train", *flags, "--device", runs[name], "--out", tmp_path / name) for name in runs
    )
    assert device["loss"] == pytest.approx(cpu["loss"], abs=1e-3)
    assert device["validation"] == pytest.approx(cpu["validation"], abs=1e-3)
    assert model_files(tmp_path / "device") == model_files(tmp_path / "again")
    assert "(opencl:0)" in (tmp_path / "device/README.md").read_text()


def test_translations_are_the_cpus(model):
    expected = translate(model, LINES, "--precision", "f32", "--device", "cpu")
    assert translate(model, LINES, "--device", "opencl") == expected
    for precision in ("bf16", "int8"):
        found = translate(model, LINES, "--device", "opencl", "--precision", precision)
        assert sum(a == b for a, b in zip(found, expected, strict=True)) >= 30


def test_a_damaged_or_unusable_cache_is_only_a_miss(tmp_path):
    def routes(cache):
        flags = ["--device", "opencl", "--elements", 1000, "--seconds", 0]
        pocl = os.environ.get("POCL_CACHE_DIR", os.path.expanduser("~/.cache/pocl/kcache"))
        environment = os.environ | {"XDG_CACHE_HOME": str(cache), "POCL_CACHE_DIR": pocl}
        return [
            row["route"] for row in report("bench", "histogram", *flags, env=environment)["rows"]
        ]

    assert {"f32, exchange", "f32, compare-and-swap"} <= set(found := routes(tmp_path))
    files = list((tmp_path / "lesto").iterdir())
    for file in files:
        file.write_bytes(file.read_bytes()[:200])
    assert routes(tmp_path) == found
    assert min(file.stat().st_size for file in files) > 200
    assert routes(files[0]) == found


def test_benchmarks_time_the_device():
    flags = ["--device", "opencl", "--seconds", 0]
    row = report("bench", "crossover", *flags, "--largest", 16)["rows"][-1]
    assert row["device"] > 0 < row["transfers"]
    assert report("bench", "random", *flags, "--elements", 5000)["rows"][0]["on the device"] > 0
    assert (
        "opencl:0" in report("bench", "train", *SPECK, "--steps", 1, "--device", "opencl")["device"]
    )


def test_what_is_missing_is_named(model, corpus, tmp_path):
    bare = os.environ | {"OCL_ICD_VENDORS": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    assert report("devices", env=bare).keys() == {"devices", "absent", "auto"}
    for kind, advice in [("opencl", "install your GPU's"), ("cuda", "NVIDIA's driver")]:
        assert advice in refusal("translate", model, "--device", kind, env=bare)
    assert lesto("translate", model, stdin="Ciao.", env=bare).stdout
    assert "`lesto devices` lists" in refusal("translate", model, "--device", "opencl:99")
    assert "cuda[:N]" in refusal("translate", model, "--device", "gpu", status=2)

    if "PoCL" in lesto("devices").stdout:
        flags = [*corpus, "--preset", "big", "--device", "opencl", "--out", tmp_path / "m"]
        small = os.environ | {"POCL_MEMORY_LIMIT": "1"}
        assert "(opencl:0), and 10" in refusal("train", *flags, env=small)
        broken = os.environ | {
            "POCL_EXTRA_BUILD_FLAGS": "-Dfloat=?",
            "XDG_CACHE_HOME": str(tmp_path),
        }
        failed = lesto(
            "translate", model, "--device", "opencl", stdin="Ciao.", env=broken, status=1
        )
        assert "cannot build Lesto's kernels; update the driver" in failed.stderr
