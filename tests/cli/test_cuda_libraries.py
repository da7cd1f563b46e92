"""CUDA's libraries are loaded at first use, and may be missing."""

import re
import subprocess

import pytest
from conftest import BINARY

SMALL = {"shape": [4, 4, 8], "warmup": 0, "iterations": 1}


@pytest.fixture
def without_cuda(tmp_path):
    """An environment in which none of them can be loaded."""
    version = subprocess.run([BINARY, "--version"], capture_output=True, text=True, check=True).stdout
    if "built without CUDA" in version:
        pytest.skip("this build has no CUDA")
    for name, library in {"cuda": "cudart", "cufft": "cufft", "nvrtc": "nvrtc", "nccl": "nccl"}.items():
        if major := re.search(rf"^  {name} +(\d+)", version, re.MULTILINE):
            (tmp_path / f"lib{library}.so.{major[1]}").write_text("damaged")
    return {"LD_LIBRARY_PATH": str(tmp_path)}


def test_the_cpu_needs_none(fftbench, without_cuda):
    assert fftbench.run({**SMALL, "device": "cpu"}, env=without_cuda).case["status"] == "passed"


def test_a_gpu_plan_names_the_one_that_is_missing(fftbench, without_cuda):
    run = fftbench.run({**SMALL, "device": "gpu"}, env=without_cuda, expect=3)
    assert "libcudart.so" in run.stderr and "LD_LIBRARY_PATH" in run.stderr
