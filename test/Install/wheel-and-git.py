# RUN: %pytest %s
"""A wheel that pip builds from a git URL works after its sources and build are deleted."""

import os
import shutil
import subprocess
import sys

import pytest
from harness import BUILD_DIR, SOURCE_DIR
from installed import (
    check_is_relocatable,
    check_is_self_contained,
    check_profiles_model,
    run_isolated,
)

EXAMPLE_PROGRAM = (
    "import bench_opt; print(bench_opt.profile('cnn.mlir', repeat=1, no_roofline=True).nodes)"
)


def run_pip(directory, *arguments):
    # With CCACHE_BASEDIR, ccache reuses the object files of the main build.
    launcher = directory / "launcher"
    settings = 'CCACHE_BASEDIR=$(dirname "$PWD") CCACHE_DEPEND=1 CCACHE_SLOPPINESS=locale'
    launcher.write_text(f'#!/bin/sh\n{settings} exec ccache "$@"\n')
    launcher.chmod(0o755)
    environment = os.environ | {"CMAKE_CXX_COMPILER_LAUNCHER": str(launcher), "PYTHONPATH": ""}
    command = [sys.executable, "-P", "-m", "pip", *arguments, "--no-deps", "--no-build-isolation"]
    subprocess.run([*command, "--no-index", "--no-cache-dir"], check=True, env=environment)


@pytest.fixture(scope="module")
def root(external_directory):
    """Installs into the subdirectory site, and deletes the sources."""
    root = external_directory
    clone = root / "clone"
    shutil.copytree(SOURCE_DIR, clone, ignore=shutil.ignore_patterns(".*", "build*", "__pycache__"))
    author = ["-c", "user.name=test", "-c", "user.email="]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add all"]):
        subprocess.run(["git", "-C", clone, *author, *arguments], check=True)
    run_pip(root, "wheel", f"git+{clone.as_uri()}", f"--wheel-dir={root}")
    shutil.rmtree(clone)
    run_pip(root, "install", *root.glob("*.whl"), f"--target={root}/site")
    return root


def test_wheel_is_self_contained(root):
    check_is_self_contained(root / "site/bench_opt")


def test_installed_package_runs(root):
    site = root / "site"
    check_is_relocatable(site, BUILD_DIR)
    check_profiles_model(site / "bench_opt/bin/bench-opt", SOURCE_DIR, root)
    environment = {"PYTHONPATH": str(site)}
    assert "LLVM 22" in run_isolated(site / "bin/bench-opt", "--version", env=environment)
    assert "linalg.matmul" in run_isolated(
        sys.executable, "-c", EXAMPLE_PROGRAM, cwd=root, env=environment
    )
    assert (site / "bench_opt/py.typed").exists()
