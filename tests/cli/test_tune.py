"""`fftbench tune`: what it searches, what it leaves alone, and that its config runs."""

import re

import pytest

TUNED = ("pdims", "backend", "engine", "chunks")


@pytest.fixture
def tune(fftbench):
    def run(config, ranks, budget=60, expect=0):
        config = {"device": "cpu", "planning": "estimate", **config}
        return fftbench.run(config, "--budget", budget, command="tune", ranks=ranks, expect=expect)

    return run


def ranking(run):
    """The pdims, backend, engine and chunks of each place."""
    return re.findall(r"^ *\d+ +(\d+x\d+) +(\S+) +(\S+) +(\d+) ", run.stdout, re.MULTILINE)


def test_every_key_is_searched_and_the_winner_runs(fftbench, tune):
    run = tune({"shape": [32, 32, 16]}, 2)
    places = ranking(run)
    grids, backends, engines, chunks = (set(column) for column in zip(*places, strict=True))
    assert (grids, backends, engines) == ({"1x2", "2x1"}, {"peer", "mpi", "mpi-p2p"}, {"native", "vendor"})
    assert len(chunks) > 1
    assert len(set(places)) == len(places)
    assert "passed validation" in run.stdout

    config = run.result
    assert places[0] == ("{}x{}".format(*config["pdims"]), *(str(config[key]) for key in TUNED[1:]))
    assert (config["wire"], config["validate"], config["iterations"]) == ("exact", "auto", "auto")
    case = fftbench.run(config, "--set", "iterations=1", ranks=2).case
    assert case["status"] == "passed"
    assert all(case["config"][key] == config[key] for key in TUNED)


@pytest.mark.parametrize(("shape", "ranks"), [([8, 8, 1], 4), ([8, 8, 8], 7)])
def test_a_valid_grid_is_found(tune, shape, ranks):
    first, second = tune({"shape": shape}, ranks, budget=0.3).result["pdims"]
    assert first * second == ranks


@pytest.mark.parametrize("pdims", [[1, 4], [1, "auto"]])
def test_fixed_pdims_stay(tune, pdims):
    run = tune({"shape": [8, 8, 8], "pdims": pdims}, 4, budget=0.5)
    assert run.result["pdims"] == [1, 4]
    assert {place[0] for place in ranking(run)} == {"1x4"}


def test_other_fixed_keys_stay(tune, tmp_path):
    fixed = {
        "backend": "mpi-p2p",
        "engine": ["vendor", "native", "vendor"],
        "chunks": 3,
        "wire": 16,
        "layout": "transposed",
        "validate": "none",
        "iterations": 1_000_000,
        "duration_s": 1000,
        "save": "saved.h5",
    }
    run = tune({"shape": [16, 16, 16], **fixed}, 2)
    assert {key: run.result[key] for key in fixed} == fixed
    assert {place[1:] for place in ranking(run)} == {("mpi-p2p", "vendor,native,vendor", "3")}
    assert "wire 16" in run.stdout
    assert "passed validation" in run.stdout
    assert not (tmp_path / "saved.h5").exists()


def test_a_sweep_over_tuned_keys_narrows_the_search(tune):
    run = tune({"shape": [8, 8, 8], "engine": "vendor", "sweep": {"backend": ["mpi", "nccl", "peer"]}}, 2)
    assert {place[1] for place in ranking(run)} == {"mpi", "peer"}
    assert "sweep" not in run.result


def test_every_workload_is_tuned(fftbench, tune):
    workloads = ["transpose", "convolve", "poisson", "halo"]
    flags = [
        "--set",
        "shape=8x8x8",
        "--set",
        "halo.width=1",
        "--set",
        f"sweep.workload=[{','.join(workloads)}]",
    ]
    run = fftbench("tune", *flags, "--budget", 1, ranks=2, expect=0)
    assert re.findall(r"^case: (\w+)", run.stdout, re.MULTILINE) == workloads
    assert run.stdout.count("passed validation") == len(workloads)
    assert "--output" in tune({"shape": [8, 8, 8], "sweep": {"batch": [1, 2]}}, None, expect=2).stderr


def test_a_problem_of_a_sweep_that_cannot_run_is_skipped(fftbench):
    run = fftbench("tune", "--set", "sweep.shape=[32768x32768x32768,8x8x8]", "--budget", 1, expect=0)
    assert "skipped" in run.stderr
    assert run.stdout.count("passed validation") == 1


def test_a_spent_budget_still_gives_the_default(tune):
    run = tune({"shape": [16, 16, 16]}, 2, budget=1e-6)
    assert len(ranking(run)) == 1
    assert "--budget" in run.stdout
    assert run.result["backend"] == "peer"


def test_a_wrong_result_never_wins(tune):
    run = tune({"shape": [16, 16, 16], "inject": "one-bin"}, None, expect=1)
    assert run.stdout.count("FAILED validation") == len(ranking(run)) == 2
    assert run.result is None


def test_refusals(fftbench, tune):
    assert tune({"shape": [8, 8, 8], "pdims": [3, 2]}, 2, expect=2).stderr.count("pdims") >= 1
    assert "--budget" in tune({"shape": [8, 8, 8]}, None, budget=0, expect=2).stderr
    assert "memory" in tune({"shape": [32768] * 3}, None, expect=3).stderr
    run = fftbench("tune", "--set", "shape=8x8x8", "--output", "absent/tuned.json", expect=2)
    assert "absent" in run.stderr
    assert run.stdout == ""
