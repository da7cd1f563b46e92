"""A slip of the hand destroys neither a raw field nor a result, and a killed job's litter is removed."""

import fcntl
import json
import os
import shutil
import signal

import h5py
import numpy as np
import pytest
from test_files import field, load, store

CPU = ["--set", "device=cpu"]
CASE = [*CPU, "--set", "shape=4^3", "--set", "iterations=2"]
OTHERS = {
    "info": ["info", "--output"],
    "plan": ["plan", *CASE, "--output"],
    "tune": ["tune", *CASE, "--budget", "0.01", "--output"],
    "ranking": ["tune", *CASE, "--budget", "0.01", "--ranking"],
}


def names(folder):
    return sorted(os.listdir(folder))


@pytest.fixture
def result(tmp_path, repository):
    """The text of a finished sweep, which lies in r.json."""
    return shutil.copy(repository / "tests/stored/results/workloads.json", tmp_path / "r.json").read_text()


def test_swapped_names_leave_the_raw_field(fftbench, tmp_path):
    store(tmp_path / "field.h5", data=field((4, 6, 8)))
    before = (tmp_path / "field.h5").read_bytes()
    for _ in range(2):  # What fftbench wrote, it replaces.
        fftbench("transform", "field.h5", "spectrum.h5", *CPU, expect=0)
        fftbench("transform", "spectrum.h5", "back.h5", "--inverse", *CPU, expect=0)
    for flags in ([], ["--inverse"]):
        run = fftbench("transform", "spectrum.h5", "field.h5", *flags, *CPU, ranks=2, expect=2)
        assert run.stderr.count("--overwrite") == 1
        assert (tmp_path / "field.h5").read_bytes() == before
    fftbench("transform", "spectrum.h5", "field.h5", "--overwrite", *CPU, expect=0)
    assert load(tmp_path / "field.h5", "data").shape == (4, 6, 5)
    run = fftbench("transform", "field.h5", "field.h5", "--overwrite", *CPU, expect=2)
    assert "it is the input" in run.stderr


@pytest.mark.parametrize("dataset", ["input", "output", "kernel"])
def test_save_replaces_only_its_own_datasets(fftbench, tmp_path, dataset):
    store(tmp_path / "s.h5", **{dataset: [1, 2]})
    command = [*CASE, "--set", "workload=convolve", "--set", "save=s.h5"]
    assert "--overwrite" in fftbench(*command, expect=2).stderr
    assert list(load(tmp_path / "s.h5", dataset)) == [1, 2]
    fftbench(*command, "--overwrite", expect=0)
    fftbench(*command, expect=0)


def test_an_earlier_releases_spectrum_has_the_mark_and_its_field_has_none(fftbench, tmp_path, repository):
    shutil.copy(repository / "tests/stored/saved.h5", tmp_path / "f.h5")
    fftbench("transform", "f.h5:/input", "f.h5:/output", *CPU, expect=0)
    fftbench("transform", "f.h5:/output", "f.h5:/input", "--inverse", *CPU, expect=2)


def test_a_result_stays_until_a_run_passes(fftbench, tmp_path, result):
    store(tmp_path / "nan.h5", x=[1.0, np.nan])
    for _ in range(2):
        run = fftbench(*CPU, "--set", "input=nan.h5", "--output", "r.json", expect=1)
        assert run.case["status"] == "failed" and "r.json.earlier" in run.stderr
        assert (tmp_path / "r.json.earlier").read_text() == result
    fftbench(*CASE, "--output", "r.json", expect=0)
    assert names(tmp_path) == ["nan.h5", "r.json"]


@pytest.mark.parametrize("command", OTHERS)
def test_no_other_command_loses_a_result(fftbench, tmp_path, result, command):
    with open(tmp_path / "r.json.fftbench-lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # As a running job has it.
        assert "another job" in fftbench(*OTHERS[command], "r.json", expect=2).stderr
    assert (tmp_path / "r.json").read_text() == result
    assert "r.json.earlier" in fftbench(*OTHERS[command], "r.json", expect=0).stderr
    fftbench(*OTHERS[command], "r.json", expect=0)
    assert names(tmp_path) == ["r.json", "r.json.earlier"]
    assert (tmp_path / "r.json.earlier").read_text() == result != (tmp_path / "r.json").read_text()


def test_a_journal_is_kept_with_its_result(fftbench, tmp_path, result):
    whole = json.loads(result)
    (tmp_path / "r.json").write_text(json.dumps({**whole, "journal": "1", "cases": whole["cases"][:1]}))
    (tmp_path / "r.json.fftbench-journal").write_text(
        json.dumps({"journal": "1", "cases": whole["cases"][1:]})
    )
    fftbench(*OTHERS["plan"], "r.json", expect=0)
    assert json.loads((tmp_path / "r.json.earlier").read_text()) == whole
    assert names(tmp_path) == ["r.json", "r.json.earlier"]


def test_files_of_other_programs_survive(fftbench, tmp_path):
    with h5py.File(tmp_path / "f.mat", "w", userblock_size=512) as file:
        file["x"] = field((4, 6, 8))
    before = (tmp_path / "f.mat").read_bytes()
    for command in (OTHERS["plan"], [*CASE, "--output"], [*CASE, "--junit"]):
        assert "overwrite" in fftbench(*command, "f.mat", expect=2).stderr
    assert (tmp_path / "f.mat").read_bytes() == before
    (tmp_path / "notes.txt").write_text("precious")
    fftbench("plan", "--set", "shap=1", "--output", "notes.txt", expect=2)
    assert names(tmp_path) == ["f.mat", "notes.txt"]
    fftbench(*OTHERS["plan"], "notes.txt", expect=0)
    assert (tmp_path / "notes.txt.earlier").read_text() == "precious"
    (tmp_path / "job.sh").write_text("precious")
    for _ in range(2):
        fftbench(*CASE, "--junit", "job.sh", expect=0)
    assert [path.read_text() for path in tmp_path.glob("job.sh.*")] == ["precious"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_removes_the_partial_copy_at_once(fftbench, tmp_path, shim, ending):
    store(tmp_path / "f.h5", x=field((48, 48, 48)))
    prefix = ["env", "--default-signal", f"ENDING_SIGNAL={ending.value}", *shim("terminated_while_writing")]
    run = fftbench("transform", "f.h5", "s.h5", *CPU, "--output", "r.json", prefix=prefix, expect=-ending)
    assert ending.name in run.result["interrupted"] and "writing s.h5" in run.result["interrupted"]
    assert names(tmp_path) == ["f.h5", "r.json"]


def test_nohup_still_protects_a_job(fftbench, tmp_path):
    os.mkfifo(tmp_path / "config.json")
    process = fftbench.start("--config", "config.json", *CASE, "--set", "duration_s=1", prefix=["nohup"])
    with open(tmp_path / "config.json", "w") as config:  # It opens once the job has begun.
        process.send_signal(signal.SIGHUP)
        config.write("{}")
    assert fftbench.finish(process, 120).code == 0


def test_the_next_run_removes_what_a_kill_has_left(fftbench, tmp_path, shim):
    command = [*CASE, "--set", "shape=48^3", "--set", "save=s.h5", "--output", "r.json", "--junit", "r.xml"]
    assert fftbench(*command, prefix=shim("killed_while_writing")).code == -signal.SIGKILL
    assert list(tmp_path.glob("s.h5.partial-*"))
    others = ["r.json.partial-notes", "r.json.partial-1", "t.h5.partial-0123abcd"]
    for name in ["r.json.partial-0123abcd", "r.xml.partial-0123abcd", *others]:
        (tmp_path / name).touch()
    fftbench(*command, expect=0)
    assert names(tmp_path) == sorted(["r.json", "r.xml", "s.h5", *others])


def test_the_copy_of_a_running_job_is_left_alone(fftbench, tmp_path):
    (tmp_path / "s.h5.partial-0123abcd").touch()
    with open(tmp_path / "s.h5.fftbench-lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another job" in fftbench(*CASE, "--set", "save=s.h5", expect=2).stderr
    assert names(tmp_path) == ["s.h5.fftbench-lock", "s.h5.partial-0123abcd"]


def test_the_next_run_removes_abandoned_shared_memory(fftbench, tmp_path, shim):
    here = {"OMPI_MCA_osc_sm_backing_directory": str(tmp_path)}
    killed = fftbench(
        *CASE, "--set", "backend=peer", ranks=2, env=here, prefix=shim("killed_while_allocating")
    )
    assert killed.code != 0 and list(tmp_path.glob("fftbench-*"))
    others = ["fftbench-in-use", "fftbench-result"]
    for name in others:
        (tmp_path / name).touch(0o600)
    (tmp_path / "fftbench-result").write_text("precious")
    with open(tmp_path / "fftbench-in-use") as running:
        fcntl.flock(running, fcntl.LOCK_EX)
        fftbench(*CASE, env=here, expect=0)
    assert names(tmp_path) == others
