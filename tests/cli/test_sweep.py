"""Many cases in one run: skips, exit codes, progress and --resume."""

import json
import re

import pytest

QUICK = {"name": "quick", "shape": [8, 6, 10], "device": "cpu", "warmup": 0, "iterations": 2}


def run_to_file(fftbench, config, *flags, **options):
    (fftbench.folder / "sweep.json").write_text(json.dumps(config))
    return fftbench("--config", "sweep.json", "--output", "out.json", *flags, **options)


def statuses(run):
    return [case["status"] for case in run.cases]


def test_cases_that_cannot_run_here_are_skipped_with_reasons(fftbench):
    sweep = {"pdims": [[1, 2], [2, 2]], "shape": [[8, 6, 10], [32768] * 3]}
    run = fftbench.run({**QUICK, "sweep": sweep}, ranks=2)
    assert sorted(statuses(run)) == ["passed", "skipped", "skipped", "skipped"]
    for case in run.cases:
        if case["status"] == "skipped":
            assert ("pdims" if case["requested"]["pdims"] == [2, 2] else "memory") in case["reason"]
            assert case["reason"] in run.stdout and case["timing"] == {}
    assert len(re.findall(r"case \d/4", run.stderr)) == 4
    assert re.search(r"case 4/4, about [\d.]+ \w+ left: quick pdims=\[2,2\]", run.stderr)


@pytest.mark.parametrize(
    ("sweep", "flags", "code"),
    [
        ({"pdims": [[1, 1], [1, 2]]}, ("--strict",), 3),
        ({"pdims": [[2, 1], [1, 2]]}, (), 3),
        ({"inject": ["fail", None]}, (), 3),
        ({"inject": ["fail", "nan", None]}, ("--strict",), 1),
    ],
)
def test_the_gravest_outcome_decides_and_later_cases_still_run(fftbench, sweep, flags, code):
    run = fftbench.run({**QUICK, "sweep": sweep}, *flags, expect=code)
    assert len(run.cases) == len(*sweep.values()) and run.result["complete"]
    assert "inject" not in sweep or statuses(run)[0] == "error" and statuses(run)[-1] == "passed"


def test_a_mistake_in_the_last_case_is_found_before_the_first_runs(fftbench):
    run = fftbench.run({**QUICK, "sweep": {"shape": [[4, 4, 4], [4, 4]]}, "axes": [2]}, expect=2)
    assert "shape=[4,4]" in run.stderr and run.result is None


def test_resume_runs_only_what_is_missing(fftbench):
    first = run_to_file(fftbench, {**QUICK, "sweep": {"seed": [1, 2]}}, "--resume", expect=0).cases
    # Another tool may have rewritten the file.
    path = fftbench.folder / "out.json"
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    longer = {**QUICK, "sweep": {"seed": [2, 3, 1]}}
    run = run_to_file(fftbench, longer, "--resume", expect=0)
    assert run.cases[:2] == first and [case["config"]["seed"] for case in run.cases] == [1, 2, 3]
    assert "2 of 3 cases" in run.stderr and len(run.result["earlier_environments"]) == 1

    three = run.cases
    assert run_to_file(fftbench, longer, "--resume", expect=0).cases == three
    assert [case["ranks"] for case in run_to_file(fftbench, longer, "--resume", ranks=2).cases] == [1] * 3 + [
        2
    ] * 3


def test_resume_retries_skips_and_keeps_failures(fftbench):
    config = {**QUICK, "sweep": {"inject": ["scale", None], "pdims": [[1, 1], [1, 2]]}}
    before = statuses(run_to_file(fftbench, config, expect=1))
    run = run_to_file(fftbench, config, "--resume", expect=1)
    assert sorted(statuses(run)) == sorted(before) == ["failed", "passed", "skipped", "skipped"]
    assert "2 of 4 cases" in run.stderr


@pytest.mark.parametrize(
    "text",
    ["notes", '{"shape": [8]}', '{"schema_version": 2, "environment": {}, "cases": []}', "[" * 100000],
    ids=["text", "config", "newer", "deep"],
)
def test_resume_leaves_a_foreign_file_alone(fftbench, text):
    path = fftbench.folder / "out.json"
    path.write_text(text)
    assert "out.json" in run_to_file(fftbench, QUICK, "--resume", expect=2).stderr
    assert path.read_text() == text


@pytest.mark.parametrize("output", [(), ("--output", "-")])
def test_resume_needs_a_file(fftbench, output):
    assert "--resume" in fftbench("--set", "shape=[8]", "--resume", *output, expect=2).stderr
