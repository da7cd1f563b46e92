"""The examples of acceptance tests in docs/examples really run, and can fail."""

import os
import subprocess
import sys

import pytest
from conftest import BINARY, MPI_ENVIRONMENT, ROOT

EXAMPLES = ROOT / "docs/examples"


def run(*command, cwd, **variables):
    environment = {**os.environ, **MPI_ENVIRONMENT, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def stand_in(tmp_path, settings):
    """The program, with these settings for a run. What links makes of this machine's times doesn't count."""
    path = tmp_path / "fftbench"
    cases = (
        f'links) {BINARY} "$@"; case $? in 0|1|4) exit 0 ;; *) exit 1 ;; esac ;; *) set -- "$@" {settings} ;;'
    )
    path.write_text(f'#!/bin/sh\ncase $1 in {cases} esac\nexec {BINARY} "$@"\n')
    path.chmod(0o755)
    return path


def test_the_ci_job(tmp_path, shim):
    def job(*settings, **variables):
        path = tmp_path / "fftbench"
        keys = " ".join(
            f"--set {key}"
            for key in ("device=cpu", "backend=mpi", "threads=1", "baselines=[cufft]", *settings)
        )
        path.write_text(f'#!/bin/sh\n[ "$1" = accept ] && set -- "$@" {keys}\nexec {BINARY} "$@"\n')
        path.chmod(0o755)
        launch = " ".join(shim("made_up_clock", "scheduler_report"))
        return run(
            EXAMPLES / "ci.sh",
            cwd=tmp_path,
            FFTBENCH=path,
            LAUNCH=launch,
            BUDGET=12,
            CUDA_VISIBLE_DEVICES="",
            **variables,
        )

    done = job(PLOT=ROOT / "scripts/plot")
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "fftbench-ci/report/report.html").exists()
    assert job(PLOT="true", WAIT_SHARE=0.9).returncode == 4
    assert job("inject=nan", PLOT="true").returncode == 1
    assert "<failure" in (tmp_path / "fftbench-ci/compare.xml").read_text()


def test_the_reframe_tests(tmp_path):
    steps = [
        [sys.executable, "-m", "venv", "venv"],
        ["venv/bin/pip", "install", "--retries=1", "reframe-hpc==4.*"],
    ]
    if any(run(*step, cwd=tmp_path).returncode != 0 for step in steps):
        (pytest.fail if os.environ.get("FFTBENCH_REQUIRE_PIP") else pytest.skip)("needs venv and PyPI")
    partition = {
        "name": "all",
        "scheduler": "local",
        "launcher": "mpirun",
        "environs": ["builtin"],
        "max_jobs": 1,
    }
    site = {"systems": [{"name": "here", "hostnames": [".*"], "partitions": [partition]}]}
    (tmp_path / "site.py").write_text(f"site_configuration = {site}")
    command = [
        "venv/bin/reframe",
        "-C",
        "site.py",
        "-c",
        EXAMPLES / "reframe_test.py",
        "-r",
        "-S",
        "shape=16^3",
    ]
    for settings, code in (("--set iterations=3", 0), ("--set inject=nan", 1)):
        done = run(*command, "-S", f"fftbench={stand_in(tmp_path, settings)}", cwd=tmp_path, HOME=tmp_path)
        assert done.returncode == code and f"({code} failure" in done.stdout, done.stdout + done.stderr
        assert "P: narrowest" in done.stdout
