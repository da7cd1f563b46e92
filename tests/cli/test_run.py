"""One case: what it measures, what it refuses, and how a failure explains itself."""

import json
import math
import re
import shlex
import statistics

import pytest

QUICK = {"shape": [16, 12, 20], "device": "cpu", "warmup": 1, "iterations": 3}


@pytest.fixture(scope="module")
def plain(module_fftbench):
    config = {"shape": [32, 24, 20], "device": "cpu", "backend": "mpi", "pdims": [1, "auto"], "chunks": 1}
    return module_fftbench.run(config, "--preview", ranks=2)


def test_autos_are_resolved_and_the_request_is_kept(plain):
    case = plain.case
    assert case["status"] == "passed" and "reason" not in case
    assert case["requested"]["pdims"] == [1, "auto"] and case["config"]["pdims"] == [1, 2]
    assert case["config"]["validate"] == case["validation"]["method"] == "gather"
    assert {key for key, value in case["config"].items() if value == "auto"} <= {"planning", "gpu_aware_mpi"}


def test_statistics_follow_from_the_samples(plain):
    case = plain.case
    assert set(case["timing"]) == {"forward", "inverse"}
    for direction, timing in case["timing"].items():
        samples = timing["samples_s"]
        assert len(samples) == case["config"]["iterations"] >= 6
        assert timing["median_s"] == pytest.approx(statistics.median(samples))
        assert (
            min(samples)
            == timing["min_s"]
            <= timing["ci95_s"][0]
            <= timing["median_s"]
            <= timing["ci95_s"][1]
        )
        points = 32 * 24 * 20
        gflops = 2.5 * points * math.log2(points) / timing["median_s"] / 1e9
        assert case["rates"]["gflops"][direction] == pytest.approx(gflops)
        limit = case["limit"]
        assert limit["distance"][direction] == pytest.approx(
            timing["median_s"] / (2 * limit["copy"]["median_s"])
        )
    assert case["rates"]["flop_convention"] == "2.5 N log2 N"


def test_the_last_timed_round_is_checked_too(plain):
    validation = plain.case["validation"]
    assert validation["checks"] == 2
    assert 0 < validation["forward"]["rel_l2"] < validation["tolerance"]
    assert validation["roundtrip"]["rel_l2"] > 0


def test_exchange_counts_half_the_spectrum_there_and_back(plain):
    case = plain.case
    exchange = case["exchange"]
    assert exchange["bytes"] == 32 * 12 * 11 * 8
    assert exchange["bus_bandwidth_bytes_per_s"] == pytest.approx(exchange["bytes"] / exchange["time_s"])
    assert exchange["bandwidth_bytes_per_s"] == pytest.approx(2 * exchange["bus_bandwidth_bytes_per_s"])
    forward = [phase for phase in case["phases"] if phase["direction"] == "forward"]
    assert sum(phase["exchanged_bytes"] for phase in forward) == exchange["bytes"]
    assert len(case["per_rank"]) == 2 and all(
        rank["compute_s"] > 0 < rank["wait_s"] for rank in case["per_rank"]
    )


def test_table_and_preview_go_to_standard_output(plain):
    assert re.search(r"32x24x20 +r2c f32 +cpu +1x2 +mpi .* passed", plain.stdout)
    ours, reference = re.search(r"\[1, 0, 0\] +(\S+)i +(\S+)i", plain.stdout).groups()
    assert complex(ours + "j") == pytest.approx(complex(reference + "j"), rel=1e-4)


def test_announced_memory_is_within_five_percent_of_the_peak(fftbench):
    sweep = {"backend": ["peer", "mpi"], "in_place": [False, True]}
    config = {
        **QUICK,
        "shape": [256, 256, 256],
        "validate": "none",
        "warmup": 0,
        "iterations": 1,
        "sweep": sweep,
    }
    for case in fftbench.run(config, ranks=2).cases:
        memory = case["memory"]
        assert memory["local_field_bytes"] == 256**3 * 4 // 2
        assert memory["planned_bytes"] == pytest.approx(memory["peak_bytes"], rel=0.05)
        assert (
            1
            <= memory["peak_bytes"] / memory["local_field_bytes"]
            <= (2.2 if case["config"]["in_place"] else 3.2)
        )


def test_other_workloads_are_timed_as_one_application(fftbench):
    sweep = {"workload": ["transpose", "convolve", "poisson", "halo"], "backend": ["peer", "mpi"]}
    for case in fftbench.run({**QUICK, "pdims": [1, 3], "sweep": sweep}, ranks=3).cases:
        workload = case["config"]["workload"]
        assert case["status"] == "passed"
        assert set(case["timing"]) == {"apply"} == {phase["direction"] for phase in case["phases"]}
        assert "roundtrip" not in case["validation"]
        assert ("rates" in case) == (workload in ("convolve", "poisson"))
        assert ("raw_all_to_all" in case["exchange"]) == (workload == "transpose")


def test_a_narrow_wire_is_marked_and_its_saving_counted(fftbench):
    config = {**QUICK, "backend": "mpi", "pdims": [2, 1], "sweep": {"wire": ["exact", "float16"]}}
    run = fftbench.run(config, ranks=2)
    exact, narrow = (case["exchange"] for case in run.cases)
    assert exact["saved_bytes"] == 0
    assert narrow["saved_bytes"] + narrow["bytes"] == exact["bytes"]
    assert 33 / 64 <= narrow["bytes"] / exact["bytes"] < 0.6
    assert run.stdout.count("wire 16") == 1


def test_a_failure_names_the_bin_and_its_command_fails_alike(fftbench):
    run = fftbench.run({**QUICK, "name": "it's odd", "seed": 7, "inject": "one-bin"}, ranks=2, expect=1)
    case = run.case
    worst = case["validation"]["forward"]["worst"]
    assert case["status"] == "failed" and case["timing"] == {}
    assert worst["rank"] == 1 and f"{worst['index']} on rank 1" in run.stderr
    assert {"fftbench", "mpi"} <= set(case["reproduce"]["versions"])
    assert run.stderr.count(case["reproduce"]["command"]) == 1

    words = shlex.split(case["reproduce"]["command"])
    assert words[:3] == ["mpirun", "-np", "2"]
    again = fftbench(*words[4:], "--output", "-", ranks=2, expect=1).case
    assert again["config"] == case["reproduce"]["config"] == case["config"]
    assert again["validation"]["forward"]["worst"]["index"] == worst["index"]


def test_expect_fails_a_slower_case_only(fftbench, shim):
    sweep = {"expect": [{"max_median_s": 1000}, {"max_median_s": 1e-12}]}
    fast, slow = fftbench.run({**QUICK, "sweep": sweep}, prefix=shim("scheduler_report"), expect=1).cases
    assert fast["status"] == "passed"
    assert slow["status"] == "failed" and "max_median_s" in slow["reason"]
    assert slow["validation"]["forward"]["passed"] and slow["timing"]


def test_a_burn_in_keeps_checking_for_its_duration(fftbench):
    case = fftbench.run({**QUICK, "duration_s": 0.3}, ranks=2).case
    assert case["stages_s"]["total"] >= case["burn_in"]["duration_s"] >= 0.3
    assert case["validation"]["checks"] == case["burn_in"]["rounds"] + 2 > 2


@pytest.mark.parametrize(("flags", "code"), [((), 0), (("--strict",), 3)])
def test_an_unvalidated_case_passes_unless_strict(fftbench, flags, code):
    case = fftbench.run({**QUICK, "validate": "none"}, *flags, expect=code).case
    assert case["status"] == "unvalidated" and case["validation"] == {"method": "none"}


def test_a_case_too_large_is_refused_with_a_shape_that_needs_less(fftbench):
    run = fftbench.run({**QUICK, "shape": [32768] * 3}, ranks=2, expect=3)
    needed, available = (int(count) for count in re.findall(r"\((\d+) bytes\)", run.stderr))
    assert needed > 2 * 4 * 32768**3 > available
    side = int(re.search(r"shape of about (\d+)x", run.stderr)[1])
    assert available / 2 < needed * (side / 32768) ** 3 < available
    assert run.case["status"] == "error" and run.stdout == ""


@pytest.mark.parametrize("pdims", [[3, 2], [3, "auto"]])
def test_pdims_that_miss_the_ranks_are_named_once(fftbench, pdims):
    run = fftbench.run({**QUICK, "pdims": pdims}, ranks=2, expect=2)
    assert run.stderr.count("error: pdims " + json.dumps(pdims)) == 1
