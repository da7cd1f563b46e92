"""The whole program on a real GPU, which several ranks may share."""

import pytest
from device_cases import *  # noqa: F403
from device_cases import BRIEF, assert_all_passed, usable_backends


@pytest.fixture(scope="module")
def gpu_env(module_fftbench):
    run = module_fftbench("info", "--require", "gpu")
    if run.code != 0:
        pytest.skip(run.stderr.strip())
    return {}


@pytest.fixture(scope="module")
def backends(module_fftbench, gpu_env):
    return usable_backends(module_fftbench, gpu_env)


def test_sizes_that_fill_the_gpu(fftbench, gpu_env):
    sweep = {
        "shape": [[256, 256, 256], [240, 360, 420]],
        "precision": ["float32", "float64"],
        "in_place": [False, True],
    }
    config = {**BRIEF, "engine": "native", "iterations": 50, "sweep": sweep}
    assert_all_passed(fftbench.run(config, env=gpu_env, timeout=600), 8)
