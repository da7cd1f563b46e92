"""scripts/gpu-check, on the stand-in for CUDA, and with a launcher that breaks chosen steps."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from fftbench_gpu_check import cli, outcome, process, steps

BUILD = Path(os.environ.get("FFTBENCH", steps.ROOT / "build/fftbench")).parent
FAKE_CUDA = BUILD / "tests/gpu/libfake_cuda.so"
SMALL = ["--set", "shape=4x4x8", "--set", "iterations=2", "--set", "warmup=0", "--set", "planning=estimate"]

# Takes the place of mpirun.
LAUNCHER = """#!/bin/bash
case "$*" in
  *" accept "*) set -- "${{@:1:$#-1}}" --budget=0.001 ;;
  *gpu-convolve-lines*) set -- "$@" --set inject=one-bin ;;
esac
exec {mpiexec} "$1" "$2" env LD_PRELOAD={library} "${{@:3}}"
"""

TESTS = """add_test(gpu.good sh -c "echo '[       OK ] A.B'")
add_test(gpu.bad false)
add_test(gpu.absent sh -c "echo 'skipped: no tool'; exit 77")
add_test(gpu.memcheck true)
add_test(unit.other false)
set_tests_properties(gpu.good gpu.bad gpu.absent gpu.memcheck PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
"""


def gpu_check(folder, *arguments, **environment):
    command = [steps.ROOT / "scripts/gpu-check", "--no-build", "--output", folder, *arguments]
    return subprocess.run(
        command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=800
    )


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    if not FAKE_CUDA.exists():
        pytest.skip("this build has no CUDA")
    build = tmp_path_factory.mktemp("build")
    (build / "fftbench").symlink_to(BUILD / "fftbench")
    mpiexec = os.environ.get("FFTBENCH_MPIEXEC", "mpirun")
    (build / "launcher").write_text(LAUNCHER.format(mpiexec=mpiexec, library=FAKE_CUDA))
    (build / "launcher").chmod(0o755)
    (build / "CMakeCache.txt").write_text(f"MPIEXEC_EXECUTABLE:FILEPATH={build}/launcher\n")
    (build / "CTestTestfile.cmake").write_text(TESTS)
    folder = build / "it's checked"
    only = "accept|gpu-convolve|test-gpu.(good|bad|absent)"
    environment = {"FFTBENCH_BUILD_DIR": str(build), "FFTBENCH_CACHE_DIR": ""}
    done = gpu_check(folder, "--only", only, *SMALL, **environment)
    return done, folder, json.loads((folder / "summary.json").read_text())


def test_it_goes_on_past_a_failure(checked):
    done, folder, summary = checked
    assert {step["name"]: step["state"] for step in summary["steps"]} == {
        "info": "passed",
        "accept": "inconclusive",
        "gpu-convolve-lines": "failed",
        "gpu-convolve": "passed",
        "test-gpu.good": "passed",
        "test-gpu.bad": "failed",
        "test-gpu.absent": "skipped",
        "report": "passed",
    }
    assert done.returncode == 1 and summary["verdict"] == "failed" and "FAILED: 4 passed" in done.stdout
    assert "a larger --budget" in done.stdout and "skipped: no tool" in done.stdout
    assert (folder / "report/report.html").exists()


def test_a_hang_is_ended_though_it_ignores_sigterm_in_a_session_of_its_own(tmp_path):
    script = "setsid bash -c 'trap \"\" TERM; echo $$; sleep 600 & wait' & wait"
    ended = outcome.carry_out(steps.Step("hang", ["bash", "-c", script]), tmp_path, 3, may_cut=False)
    assert ended.state == "timed out" and not process.is_running(
        int((tmp_path / "hang.log").read_text().split()[0])
    )


def test_the_summary_has_each_speedup_and_no_time_of_a_wrong_result(checked):
    done, folder, summary = checked
    text = (folder / "summary.md").read_text()
    assert text in done.stdout and {row["step"] for row in summary["measurements"]} == {"gpu-convolve"}
    for case in json.loads((folder / "results/gpu-convolve.json").read_text())["cases"]:
        speedup = case["baselines"][0]["speedup"]["apply"]
        assert re.search(rf"4x4x8 .* {case['config']['workload']} .* {speedup:.2f}x", text)


def test_without_a_gpu_it_says_so(tmp_path):
    done = gpu_check(tmp_path, CUDA_VISIBLE_DEVICES="", FFTBENCH_BUILD_DIR=str(BUILD))
    assert done.returncode == 3
    assert "no GPU can be used" in done.stderr and "--require gpu is not met" in done.stderr


def all_steps(folder, quick, gpus=1):
    tests = [steps.Step(f"test-{name}", [], 20) for name in ("cli.gpu", "gpu.device", "library.gpu")]
    own = [
        steps.accept_step(folder, gpus),
        *steps.benchmark_steps(folder, quick, []),
        *steps.verify_steps(folder, gpus),
    ]
    return [*own, steps.test_build_step(), *tests]


def test_every_benchmark_has_a_step_and_verify_repeats_no_job_of_accept(tmp_path):
    names = {step.name for step in all_steps(tmp_path, quick=False)}
    assert names >= {path.stem for path in steps.ROOT.glob("configs/benchmarks/gpu-*")}
    assert names - {step.name for step in all_steps(tmp_path, False, gpus=4)} == {
        f"verify-{each}" for each in steps.BACKENDS
    }


@pytest.mark.parametrize(("build_s", "verdict"), [(0, "passed"), (250, "inconclusive")])
def test_quick_gives_each_step_its_floor_or_nothing_and_ends_within_8_minutes(
    tmp_path, monkeypatch, build_s, verdict
):
    clock = [0.0]

    def use_all_time(step, _logs, limit_s, may_cut):
        assert limit_s >= step.floor_s and may_cut
        clock[0] += limit_s + cli.GRACE_S * (2 if build_s else 1)
        return cli.Outcome(step.name, "passed")

    monkeypatch.setattr(cli.time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(cli, "carry_out", use_all_time)
    check = cli.Check(tmp_path, cli.QUICK_S, cli.STEP_S)
    clock[0] += build_s
    check.run_all(all_steps(tmp_path, quick=True))
    assert (
        outcome.verdict_of(check.outcomes.values()) == verdict and check.outcomes["accept"].state == "passed"
    )
    check.run(steps.Step("report", []), last=True)
    assert clock[0] < 470


@pytest.mark.parametrize(
    ("log", "limit_s", "silent_s", "may_cut", "state"),
    [
        ("[ OK ]", 25, 1, True, "cut short"),
        ("[ OK ]", 25, 1, False, "timed out"),
        ("", 25, 25, True, "out of time"),
        ("[ OK ]", 25, 20, True, "out of time"),
        ("[ OK ]", 200, 95, True, "timed out"),
        ("[  FAILED  ] A.B\n[ OK ]", 25, 1, True, "failed"),
    ],
)
def test_too_little_time_is_told_from_a_hang(tmp_path, monkeypatch, log, limit_s, silent_s, may_cut, state):
    (tmp_path / "step.log").write_text(log)
    monkeypatch.setattr(process, "run", lambda *_: (None, silent_s))
    assert outcome.carry_out(steps.Step("step", []), tmp_path, limit_s, may_cut).state == state


def test_a_gpu_test_that_lacks_its_python_keeps_its_step(tmp_path):
    shutil.copy(steps.ROOT / "tests/CMakeLists.txt", tmp_path / "tests.cmake")
    (tmp_path / "test_gpu.py").touch()
    project = "cmake_minimum_required(VERSION 3.20)\nproject(bare NONE)\nenable_testing()\n"
    without_gtest = "set(CMAKE_DISABLE_FIND_PACKAGE_GTest ON)\n"
    (tmp_path / "CMakeLists.txt").write_text(
        f"{project}{without_gtest}include(tests.cmake)\nfftbench_pytest_files(cli)"
    )
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "build"], check=True)
    (step,) = steps.test_steps(tmp_path / "build", quick=True)
    ended = outcome.carry_out(step, tmp_path, 120, may_cut=False)
    assert (ended.name, ended.state) == ("test-cli.gpu", "skipped") and "jsonschema" in ended.detail
