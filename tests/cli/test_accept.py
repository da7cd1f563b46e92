"""`fftbench accept`. The clock and the waits for a core are made up, so this machine sways no verdict."""

import json
import shutil
import time
from xml.etree import ElementTree

import jsonschema
import pytest
from conftest import ROOT

SCHEMA = json.loads((ROOT / "configs/schemas/accept.schema.json").read_text())
STEPS = ["info", "verify", "links", "timing", "tune", "peers", "burn-in"]
NARROW = ["--set=device=cpu", "--set=backend=mpi", "--set=threads=1", "--set=timeout_s=1000"]
NO_PEERS = '--set=baselines=["cufft"]'
NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
BUDGET_S = 12


def read(folder):
    document = json.loads((folder / "accept.json").read_text())
    jsonschema.validate(document, SCHEMA)
    assert [step["name"] for step in document["steps"]] == STEPS
    return document


def verdicts(document):
    return {step["name"]: step["verdict"] for step in document["steps"]}


def kinds(part):
    return [finding["kind"] for finding in part["findings"]]


def junit(folder):
    cases = ElementTree.parse(folder / "junit.xml").iter("testcase")
    return {case.get("name"): case[0].get("type", case[0].tag) for case in cases}


def accept(fftbench, shim, *words, budget_s=BUDGET_S, expect, **env):
    command = ["accept", "--output", "it's out", "--budget", budget_s, *NARROW, *words]
    prefix = shim("made_up_clock", "scheduler_report")
    run = fftbench(*command, prefix=prefix, env={**NO_GPU, **env}, expect=expect, timeout=600)
    return run, read(run.output)


@pytest.fixture(scope="module")
def sound(module_fftbench, shim):
    return accept(module_fftbench, shim, '--set=baselines=["fftw"]', expect=0)


def test_a_sound_machine_passes_within_the_budget(sound):
    run, document = sound
    assert verdicts(document) == {**dict.fromkeys(STEPS, "passed"), "links": "skipped"}
    assert (document["verdict"], document["complete"], document["findings"]) == ("passed", True, [])
    assert 0.8 * BUDGET_S < document["elapsed_s"] < 1.1 * BUDGET_S
    assert junit(run.output) == {**dict.fromkeys(STEPS, "system-out"), "links": "skipped"}
    assert run.stdout.endswith("Verdict: passed\n")
    for step in document["steps"]:
        assert step["name"] == "links" or json.loads((run.output / step["file"]).read_text())
    (first, *_) = json.loads((run.output / "peers.json").read_text())["cases"]
    assert first["best_baseline"] == "fftw"


def test_the_best_settings_are_configs_without_defaults(sound, fftbench):
    run, document = sound
    best = document["best"][0]
    assert best["settings"] == {"device": "cpu", "backend": "mpi", "threads": 1}
    case = fftbench(
        "--config", run.output / best["file"], "--set=iterations=1", "--output", "-", expect=0
    ).case
    assert case["config"]["shape"] == best["shape"]


def test_compare_takes_two_folders(sound, fftbench, tmp_path):
    old, new = sound[0].output, shutil.copytree(sound[0].output, tmp_path / "new")
    assert fftbench("compare", old, new, expect=0).stderr == ""
    timing = json.loads((new / "timing.json").read_text())
    for case in timing["cases"]:
        case["timing"]["forward"]["samples_s"] = [2 * each for each in case["timing"]["forward"]["samples_s"]]
    (new / "timing.json").write_text(json.dumps(timing))
    assert "2.00 times as long" in fftbench("compare", old, new, expect=1).stdout


def test_a_busy_machine_is_named_first_and_gets_no_advice(sound, fftbench, shim):
    run, document = accept(fftbench, shim, NO_PEERS, WAIT_SHARE="0.9", expect=4)
    assert (document["verdict"], document["busy"], document["best"]) == ("inconclusive", True, [])
    assert kinds(document) == ["busy"] and verdicts(document)["verify"] == "passed"
    assert run.stdout.startswith("The machine was busy") and "Next: " in run.stdout
    assert junit(run.output)["timing"] == "inconclusive"
    assert document["steps"][STEPS.index("timing")]["summary"] == "its times are void"
    assert "The machine was busy" in fftbench("compare", sound[0].output, run.output).stdout


def test_a_wrong_bin_fails_and_the_later_steps_still_run(sound, fftbench, shim):
    run, document = accept(fftbench, shim, NO_PEERS, "--set=inject=one-bin", budget_s=4, expect=1)
    assert document["inject"] == "one-bin" and set(kinds(document)) == {"wrong-result"}
    assert "mpi on the cpu" in run.stdout and "rank 0 on" in run.stdout
    assert verdicts(document)["burn-in"] == "failed" and junit(run.output)["verify"] == "failure"
    assert (
        "accept verify ranks=1 is newly failing"
        in fftbench("compare", sound[0].output, run.output, expect=1).stdout
    )


def test_a_budget_that_cuts_the_steps_is_inconclusive_and_loses_no_earlier_run(
    sound, fftbench, shim, tmp_path
):
    folder = shutil.copytree(sound[0].output, tmp_path / "it's out")
    (folder / "notes.json").write_text("mine")
    _, document = accept(fftbench, shim, budget_s=0.001, expect=4)
    assert set(kinds(document)) == {"budget"} and "--budget" in document["findings"][0]["next"]
    assert read(folder / "earlier") == sound[1] and not (folder / "timing.json").exists()
    _, document = accept(fftbench, shim, "--require", "gpu", expect=3)
    assert document["verdict"] == "failed" and "--require gpu" in document["findings"][0]["reason"]
    assert read(folder / "earlier") == sound[1] and read(folder / "earlier-2")["budget_s"] == 0.001
    assert (folder / "notes.json").read_text() == "mine"


def test_a_kill_keeps_the_finished_steps(fftbench, tmp_path):
    process = fftbench.start("accept", "--output", "out", "--budget", 1e5, *NARROW, "--set=inject=stall")
    deadline = time.monotonic() + 120
    while not (tmp_path / "out/verify.json").exists():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)
    assert "another job" in fftbench("accept", "--output", "out", expect=2).stderr
    process.kill()
    process.wait()
    document = read(tmp_path / "out")
    assert (document["verdict"], document["complete"], kinds(document)) == (
        "inconclusive",
        False,
        ["unfinished"],
    )
    assert verdicts(document) == {**dict.fromkeys(STEPS, "inconclusive"), "info": "passed"}
    assert "error" in junit(tmp_path / "out").values()


def test_two_busy_ranks_blame_no_link_and_no_rank(fftbench, shim, tmp_path):
    command = ["accept", "--output", "out", "--budget", 4, *NARROW, NO_PEERS, "--set=inject=slow-rank"]
    fftbench(
        *command, ranks=2, prefix=shim("scheduler_report"), env={**NO_GPU, "WAIT_SHARE": "0.9"}, expect=4
    )
    assert set(kinds(read(tmp_path / "out"))) <= {"busy", "budget", "unchecked"}


def test_refusals(fftbench, tmp_path):
    (tmp_path / "tune.json").write_text("{}")
    for words, named in (
        ([], "--output"),
        (["--output", "tune.json"], "no folder"),
        (["--output", "out", "--budget", "nan"], "--budget"),
        (["--output", "out", "--set", "shape=8^3"], "chooses shape itself"),
        (["--output", ".", "--config", "tune.json"], "the config"),
    ):
        assert named in fftbench("accept", *words, expect=2).stderr
    assert (tmp_path / "tune.json").read_text() == "{}"
