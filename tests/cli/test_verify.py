"""The built-in suite: what it covers, what it writes, and that it can fail."""

import itertools
import json
import xml.etree.ElementTree as ET

import jsonschema
import pytest
from numpy_reference import CPU_BACKENDS, ENGINES

ON_CPU = ("verify", "--set", "device=cpu")
NARROW = (*ON_CPU, "--set", "backend=mpi", "--set", "engine=vendor", "--set", "precision=float32")
FILES = ("--output", "result.json", "--junit", "junit.xml")
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture(scope="module")
def suite(module_fftbench):
    return module_fftbench("verify", "--strict", *FILES, ranks=2, env=NO_GPU, timeout=600, expect=0)


def test_it_crosses_every_backend_engine_precision_layout_and_grid(suite):
    keys = ["backend", "engine", "precision", "layout", "transform", "pdims"]
    covered = {json.dumps([case["config"][key] for key in keys]) for case in suite.cases}
    values = [["float32", "float64"], ["natural", "transposed"], ["r2c", "c2c"], [[1, 2], [2, 1]]]
    assert {json.dumps(row) for row in itertools.product(CPU_BACKENDS, ENGINES, *values)} <= covered
    assert {case["status"] for case in suite.cases} == {"passed"}


def test_it_covers_every_workload_and_option(suite):
    def seen(key):
        return {json.dumps(case["config"][key]) for case in suite.cases}

    least = {"workload": 5, "wire": 3, "norm": 3, "axes": 5, "in_place": 2, "batch": 2, "convolution": 2}
    for key, count in {**least, "chunks": 2, "validate": 2}.items():
        assert len(seen(key)) >= count, key


def test_planted_faults_are_caught_by_both_methods(suite):
    planted = [case for case in suite.cases if case["config"]["inject"]]
    assert len({(case["config"]["inject"], case["validation"]["method"]) for case in planted}) == 10
    assert all("was caught" in case["warnings"][-1] for case in planted)
    assert f"planted faults caught: {len(planted)} of {len(planted)}" in suite.stdout


def test_the_table_is_compact_and_names_what_was_left_out(suite):
    assert len(suite.stdout.splitlines()) < 20
    assert "not checked: gpu" in suite.stdout


def test_the_files_hold_every_case(suite, repository):
    jsonschema.validate(
        suite.result, json.loads((repository / "configs/schemas/result.schema.json").read_text())
    )
    junit = ET.parse(suite.output.parent / "junit.xml").find("testsuite")
    assert [test.get("name") for test in junit] == [case["config"]["name"] for case in suite.cases]
    assert [junit.get(key) for key in ("tests", "failures", "errors")] == [str(len(suite.cases)), "0", "0"]


def test_random_cases_on_pencils(fftbench):
    flags = ("--thorough", "--set", "pdims=[2,2]", "--set", "backend=mpi-p2p", "--set", "seed=3")
    run = fftbench(*ON_CPU, *flags, ranks=4, timeout=600, expect=0)
    assert "random" in run.stdout


def test_a_faulty_machine_fails_it(fftbench):
    run = fftbench(*NARROW, "--set", "inject=one-bin", *FILES, expect=1)
    assert {case["status"] for case in run.cases} == {"failed"}
    assert "reproduce:" in run.stdout
    failures = ET.parse(fftbench.folder / "junit.xml").findall(".//failure")
    assert len(failures) == len(run.cases)
    assert "--set" in failures[0].text


def test_strict_refuses_an_unvalidated_suite(fftbench):
    fftbench(*NARROW, "--set", "validate=none", "--strict", expect=3)


def test_a_burn_in_is_shared_among_the_large_cases(fftbench):
    run = fftbench(*NARROW, "--set", "duration_s=0.2", "--output", "-", expect=0)
    assert sum(case["burn_in"]["duration_s"] for case in run.cases if case.get("burn_in")) >= 0.2


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (("--require", "gpu"), 3, "gpu"),
        (("--set", "backend=nccl"), 3, "gpu"),
        (("--set", "shape=8x8x8"), 2, "verify chooses shape itself"),
        (("--set", "pdims=[2,2]"), 2, "pdims"),
        (("--junit", "missing/junit.xml"), 2, "missing"),
        (("--junit", "same", "--output", "same"), 2, "named twice"),
    ],
)
def test_refusals_come_before_any_case(fftbench, flags, code, words):
    run = fftbench("verify", *flags, env=NO_GPU, expect=code)
    assert words in run.stderr
    assert not run.stdout
