import os
import re
import subprocess

import pytest

import lesto
from tests.support.manual import PAGES, blocks
from tests.support.program import ROOT, write_lines


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed in one place and then moved, as a package is."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "staged")
    return (folder / "staged").rename(folder / "prefix")


def build_example(prefix, folder, **options):
    flags = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Werror"]
    run("cmake", "-S", ROOT / "examples/cmake", "-B", folder, "-GNinja", *flags, **options)
    run("cmake", "--build", folder)


def test_the_example_builds_against_the_installed_tree(prefix, tmp_path):
    build_example(prefix, tmp_path)
    assert run(tmp_path / "translate", tmp_path / "model").splitlines()[-1] == "good night"
    assert run(prefix / "bin/lesto", "--version").startswith("lesto ")


def test_the_manuals_snippets_compile_and_run(prefix, tmp_path):
    snippets = [code for page in PAGES for code in blocks(page, "cpp")]
    assert len(snippets) > 3
    includes = re.compile(r"^#include .*", re.MULTILINE)
    lines = [f"#include <{name}>" for name in ("algorithm", "numeric", "vector")]
    lines += [*includes.findall("".join(snippets)), "int main() {"]
    lines += ["{" + includes.sub("", code) + "}" for code in snippets]
    write_lines(tmp_path / "main.cpp", [*lines, "}"])
    head = (
        "cmake_minimum_required(VERSION 3.25)",
        "project(a CXX)",
        "add_executable(program main.cpp)",
    )
    write_lines(tmp_path / "CMakeLists.txt", [*head, *blocks(ROOT / "docs/cpp.md", "cmake")])
    run(
        "cmake",
        "-S",
        tmp_path,
        "-B",
        tmp_path / "build",
        "-GNinja",
        f"-DCMAKE_PREFIX_PATH={prefix}",
    )
    run("cmake", "--build", tmp_path / "build")
    run(tmp_path / "build/program")


def test_the_kernels_need_no_text_library(prefix, tmp_path):
    highway = run("pkg-config", "--variable=pcfiledir", "libhwy").strip()
    (tmp_path / "libhwy.pc").symlink_to(f"{highway}/libhwy.pc")
    build_example(prefix, tmp_path / "build", env=os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path)})
    assert not (tmp_path / "build/translate").exists()
    x = lesto.Generator(42).standard_normal((10_000, 3))
    printed = [float(word) for word in run(tmp_path / "build/covariance").split()]
    assert printed == pytest.approx((x.T @ x / 10_000).ravel().tolist(), abs=1e-4)
