"""Files that release 1.0.0 wrote, in tests/stored, still open whole."""

import json
import shutil

import h5py
import numpy as np
import pytest

MATCHED = ("same", "faster", "slower", "inconclusive")


def test_a_result_is_compared_and_resumed(fftbench, repository):
    study = repository / "tests/stored/study"
    path = shutil.copy(study / "results/n1-r1-4x4x4-auto.json", fftbench.folder / "out.json")
    stored = json.loads(path.read_text())
    config = ("--config", study / "configs/n1-4x4x4-auto.json")
    fftbench(*config, "--output", "new.json", ranks=2, expect=0)
    (compared,) = fftbench("compare", path, "new.json", "--output", "-").result["cases"]
    assert compared["verdict"] in MATCHED and compared["timing"]
    run = fftbench(*config, "--output", path, "--resume", ranks=2, expect=0)
    assert run.cases == stored["cases"] and run.result["earlier_environments"] == [stored["environment"]]


def test_two_study_folders_are_compared_without_a_warning(fftbench, repository):
    study = repository / "tests/stored/study"
    run = fftbench("compare", study, shutil.copytree(study, fftbench.folder / "again"), expect=0)
    assert "1 same" in run.stdout and run.stderr == ""


def test_an_hdf5_file_is_read_and_added_to(fftbench, repository):
    stored = repository / "tests/stored/saved.h5"
    path = shutil.copy(stored, fftbench.folder / "f.h5")
    fftbench("transform", "f.h5:/output", "f.h5:/back", "--inverse", "--set", "device=cpu", ranks=3, expect=0)
    with h5py.File(stored) as old, h5py.File(path) as new:
        assert all(np.array_equal(old[name], new[name]) for name in ("input", "output"))
        assert np.allclose(new["back"], old["input"], atol=1e-6)


def test_every_workload_of_a_sweep_is_matched(fftbench, repository):
    stored = repository / "tests/stored"
    fftbench("--config", stored / "configs/workloads.json", "--output", "new.json", ranks=2, expect=0)
    compared = fftbench("compare", stored / "results/workloads.json", "new.json", "--output", "-").result
    assert [case["verdict"] in MATCHED for case in compared["cases"]] == [True] * 5


@pytest.mark.parametrize("name", ["small", "cube512", "workloads"])
def test_a_config_is_planned(fftbench, repository, name):
    fftbench("plan", "--config", repository / f"tests/stored/configs/{name}.json", "--ranks", "4", expect=0)
