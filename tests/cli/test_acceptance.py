"""Accepting a machine: links, burn-ins, expectations, JUnit, and outputs that never mislead."""

import json
import time
from xml.etree import ElementTree

import pytest

QUICK = {"shape": [16, 16, 16], "device": "cpu", "iterations": 3, "warmup": 1}


def junit_faults(path):
    return [each.tag for each in ElementTree.parse(path).iter() if each.tag in ("failure", "error")]


def pairs(links):
    return {(link["from"], link["to"]) for link in links}


def wait_until(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_links_names_the_way_that_is_delayed(fftbench, shim, tmp_path):
    options = ["--set", "device=cpu", "--output", "links.json", "--junit", "links.xml"]
    run = fftbench("links", *options, ranks=3, prefix=shim("late_messages", "scheduler_report"), expect=1)
    assert len(pairs(run.result["links"])) == 6
    assert (1, 2) in pairs(run.result["outliers"]) and "1 -> 2" in run.stdout
    assert junit_faults(tmp_path / "links.xml") == ["failure"]


def test_links_says_first_that_the_machine_is_busy_and_blames_no_link(fftbench, shim, tmp_path):
    options = [
        "--set",
        "device=cpu",
        "--set",
        "inject=slow-link",
        "--output",
        "links.json",
        "--junit",
        "links.xml",
    ]
    run = fftbench(
        "links", *options, ranks=2, prefix=shim("scheduler_report"), env={"WAIT_SHARE": "0.9"}, expect=4
    )
    assert run.stdout.startswith("The machine was busy") and "Next: " in run.stdout
    assert (run.result["verdict"], run.result["busy"], run.result["outliers"]) == ("inconclusive", True, [])
    assert 'type="inconclusive"' in (tmp_path / "links.xml").read_text()


def test_links_describes_the_machine_for_plan(fftbench):
    fftbench("links", "--set", "device=cpu", "--machine-output", "here.json", ranks=2)
    plan = fftbench("plan", "--set", "shape=64^3", "--ranks", "2", "--machine", "here.json", expect=0)
    assert "Measured on 2 ranks" in plan.stdout
    assert "estimate" in fftbench("plan", "--set", "shape=64^3", "--machine", "h100x8", expect=0).stdout


def test_links_refuses_what_it_cannot_measure(fftbench):
    assert "two ranks" in fftbench("links", expect=3).stderr
    assert "shape" in fftbench("links", "--set", "shape=8^3", ranks=2, expect=2).stderr


def test_a_burn_in_names_a_slow_spell_and_fails_on_its_drift(fftbench, shim, tmp_path):
    config = {**QUICK, "threads": 1, "duration_s": 7, "expect": {"max_drift": 3}}
    prefix = shim("made_up_clock", "scheduler_report")
    run = fftbench.run(config, "--junit", "r.xml", prefix=prefix, env={"SLOW_FROM_S": "4"}, expect=1)
    (spell,) = run.case["burn_in"]["slow_spells"]
    assert (
        "max_drift" in run.case["reason"]
        and 3 < spell["start_s"] < 4.5
        and spell["factor"] == pytest.approx(5)
    )
    assert "a slow spell from" in run.stderr and junit_faults(tmp_path / "r.xml") == ["failure"]


def test_an_expectation_on_a_busy_machine_is_inconclusive(fftbench, shim, tmp_path):
    config = {**QUICK, "expect": {"max_median_s": 1e-12}}
    run = fftbench.run(
        config, "--junit", "r.xml", prefix=shim("scheduler_report"), env={"WAIT_SHARE": "0.9"}, expect=4
    )
    assert (run.case["status"], run.case["busy"]) == ("inconclusive", True) and run.case["next"] in run.stdout
    assert 'type="inconclusive"' in (tmp_path / "r.xml").read_text()


def test_expectations_fail_and_pass(fftbench, shim):
    quiet = {"prefix": shim("scheduler_report"), "expect": 1}
    config = {
        **QUICK,
        "baselines": ["fftw"],
        "sweep": {"expect": [{"min_speedup": 1e-6}, {"min_speedup": 1e6}]},
    }
    assert [case["status"] for case in fftbench.run(config, **quiet).cases] == ["passed", "failed"]
    limits = [{"max_rank_spread": 1e6}, {"max_rank_spread": 0}]
    config = {**QUICK, "inject": "slow-rank", "sweep": {"expect": limits}}  # Healthy ranks can tie.
    assert [case["status"] for case in fftbench.run(config, ranks=2, **quiet).cases] == ["passed", "failed"]
    for key, needed in (("min_speedup", "baselines"), ("max_drift", "duration_s")):
        assert needed in fftbench.run({**QUICK, "expect": {key: 1}}, expect=2).stderr


@pytest.mark.parametrize("fault", ["slow-rank", "slow-link"])
def test_a_slowed_case_is_still_right(fftbench, fault):
    assert fftbench.run({**QUICK, "inject": fault, "backend": "mpi"}, ranks=2).case["status"] == "passed"


@pytest.mark.parametrize("spoiler", [["--require", "gpu"], ["--set", "shap=1"]])
def test_a_failed_run_leaves_no_green_file_and_loses_none(fftbench, tmp_path, spoiler):
    command = ["--set", "shape=8^3", "--set", "iterations=2", "--output", "r.json", "--junit", "r.xml"]
    green = fftbench(*command, expect=0).result
    assert junit_faults(tmp_path / "r.xml") == []
    run = fftbench(*command, *spoiler, env={"CUDA_VISIBLE_DEVICES": ""})
    assert run.code in (2, 3) and junit_faults(tmp_path / "r.xml") == ["error"]
    assert (run.result["complete"], run.cases) == (False, [])
    assert json.loads((tmp_path / "r.json.earlier").read_text()) == green


@pytest.mark.parametrize("resume", [[], ["--resume"]])
def test_a_second_job_on_one_output_is_refused(fftbench, tmp_path, resume):
    first = fftbench.start(
        "--set", "shape=8^3", "--set", "duration_s=100", "--set", "threads=1", "--output", "r.json"
    )
    wait_until(lambda: (tmp_path / "r.json").exists())
    second = ["--set", "shape=4^3", "--set", "iterations=2", "--output", "r.json", *resume]
    assert "another job" in fftbench(*second, expect=2).stderr
    first.kill()
    first.wait()
    fftbench(*second, expect=0)


def test_compare_writes_junit_and_matches_across_limits(fftbench, shim, tmp_path):
    config, prefix = {**QUICK, "threads": 1}, shim("made_up_clock", "scheduler_report")
    old = fftbench.run(config, prefix=prefix).output
    new = fftbench.run({**config, "timeout_s": 500, "expect": {"max_median_s": 9}}, prefix=prefix).output
    fftbench("compare", old, new, "--ignore", "name", "--junit", "c.xml", expect=0)
    assert junit_faults(tmp_path / "c.xml") == []
    fftbench("compare", old, "absent.json", "--junit", "c.xml", expect=2)
    assert junit_faults(tmp_path / "c.xml") == ["error"]


def test_names_in_any_script_keep_the_columns(fftbench):
    lines = fftbench.run({**QUICK, "sweep": {"name": ["abcd", "Zoëe", "乱流"]}}).stdout.splitlines()
    starts = [line.index("16x16x16") for line in lines if "16x16x16" in line]
    assert starts == [starts[0], starts[0], starts[0] - 2]


def test_best_ranks_each_count_and_names_the_fewest_nodes(fftbench):
    command = ["plan", "--set", "shape=4096^3", "--machine", "a100x4", "--best", "--output", "best.json"]
    (case,) = fftbench(*command, "--ranks", "8,64,128", expect=0).cases
    few, *others = case["counts"]
    assert not any(each["fits"] for each in few["strategies"])
    for count in others:
        times = [each["time_s"] for each in count["strategies"] if each["fits"]]
        assert times == sorted(times) and len(times) > 3
        assert count["strategies"][0]["node_hours"] == pytest.approx(times[0] * count["nodes"] / 3600)
    ranks = 4 * case["fewest_nodes"]
    fftbench(*command, "--ranks", ranks, "--strict", expect=0)
    fftbench(*command, "--ranks", ranks - 4, "--strict", expect=3)


def test_tune_writes_its_ranking_and_names_the_fixed_keys(fftbench, tmp_path):
    options = ["--set", "shape=16^3", "--set", "pdims=2x1", "--budget", "1", "--ranking", "ranking.json"]
    assert "not searched: pdims" in fftbench("tune", *options, ranks=2, expect=0).stdout
    (search,) = json.loads((tmp_path / "ranking.json").read_text())["searches"]
    assert search["fixed"] == ["pdims"] and search["ranking"][0]["tied"]
    assert all(each["interval_s"][0] <= each["time_s"] <= each["interval_s"][1] for each in search["ranking"])
    assert search["leaders_tied"] == (sum(each["tied"] for each in search["ranking"]) > 1)
