"""The sentences that open the report, and the figures of history, burn-ins and links."""

import random

import pytest
from made_up import case, survey, write

from fftbench_plot import by_size, links, over_time, remarks
from fftbench_plot.findings import findings, summary, verdict
from fftbench_plot.fonts import fonts_for
from fftbench_plot.results import read_results


@pytest.fixture
def read(tmp_path):
    return lambda cases, **fields: read_results([write(tmp_path / "r.json", cases, **fields)])


def wrong(results):
    return " ".join(each.text for each in findings(results))


def scaling(results):
    return " ".join(remarks.scaling_remarks(results.cases))


def history_of(tmp_path, times, mpi=lambda day: "4.1"):
    for day, time_s in enumerate(times, 1):
        environment = {"date": f"2026-03-{day:02}T04:00:00Z", "mpi": mpi(day), "slurm": {"job_id": day}}
        write(tmp_path / f"{day}.json", [case(time_s=time_s)], environment=environment)
    return read_results([tmp_path])


@pytest.mark.parametrize(
    ("cases", "complete", "expected"),
    [
        ([case(), case(status="skipped")], True, "passed"),
        ([case(), case(status="failed")], True, "failed"),
        ([case(status="error"), case(status="unvalidated")], False, "failed"),
        ([case(), case(status="unvalidated")], True, "inconclusive"),
        ([case(), case(status="inconclusive")], True, "inconclusive"),
        ([case(status="skipped")], True, "inconclusive"),
        ([case()], False, "inconclusive"),
        ([{**case(), "disturbance": 0.1}], True, "passed"),
        ([{**case(), "disturbance": 0.3}], True, "inconclusive"),
        ([{**case(status="failed"), "disturbance": 0.9}], True, "failed"),
    ],
)
def test_the_verdict(read, cases, complete, expected):
    assert verdict(read(cases, complete=complete)) == expected


def test_the_summary_counts_the_cases(read):
    assert summary(read([case(), case(ranks=2)])) == "All 2 cases passed."
    assert summary(read([case(), case(status="failed")])) == "Of 2 cases: 1 passed, 1 failed."


def test_a_busy_machine_comes_first_and_nothing_else_is_blamed_or_advised(tmp_path):
    busy = [{**case([64 * n, 64, 64], n, n**2), "disturbance": 0.9, "slow_ranks": [0]} for n in (1, 2)]
    write(tmp_path / "cases.json", [case(status="failed"), *busy])
    survey(tmp_path / "links.json", 4)
    results = read_results([tmp_path])
    first, failure = findings(results)
    assert (
        "busy" in first.text
        and "90%" in first.text
        and "void" in first.text
        and "--exclusive" in first.advice
    )
    assert "why it is failed" in failure.text
    assert summary(results).startswith("The machine was busy") and "link" not in summary(results)
    assert remarks.best_settings(results) == [] == list(remarks.doubts(results))
    figure = links.link_matrix(results.surveys)
    assert figure.is_void and not figure.panels[0].outliers


def test_the_best_setting_is_a_short_config_and_stands_against_baseline_and_limit(read):
    cheats = [case(time_s=0.1, wire=16), case(time_s=0.1, status="failed")]
    fastest = case(time_s=1, backend="peer", baseline_s=4.5, asked={"pdims": "auto"}, seed=7, chunks="auto")
    (best,) = remarks.best_settings(read([case(time_s=3), fastest, *cheats]))
    assert best.config == {"shape": [64, 64, 64], "backend": "peer"}
    assert (best.over_baseline, best.over_limit) == ("4× fftw-mpi", "22.2%")


def test_poor_weak_scaling_is_named(read):
    def weak(time_s):
        return read([case([64] * 3, 1, 1), case([128] * 3, 8, time_s * 21 / 18)])

    (doubt,) = remarks.doubts(weak(1 / 0.15))
    assert "weak scaling has 15% efficiency from 1 rank to 8 ranks" in doubt
    assert "has 80% efficiency" in scaling(weak(1.25)) and not list(remarks.doubts(weak(1.25)))


def test_repeats_give_one_bullet(read):
    repeats = [{**case(baseline_s=1e-3), "slow_ranks": ranks} for ranks in ([0], [0], [])]
    (finding,) = findings(read(repeats))
    assert "in 2 of 3 runs" in finding.text
    (doubt,) = remarks.doubts(read(repeats))
    assert doubt.count("is faster") == 1


def test_where_scaling_stops_paying(read):
    cases = [case(ranks=ranks, time_s=time_s) for ranks, time_s in ((1, 8), (2, 4.2), (4, 2.5), (8, 2.2))]
    assert "stops paying after 4 ranks" in scaling(read(cases))
    assert "still pays at 4 ranks" in scaling(read(cases[:3]))


def test_a_tuned_study_is_one_series(read):
    choices = ((1, "mpi", 1), (2, "peer", 4))
    cases = [case(ranks=n, time_s=1 / n, name="s, tuned", backend=way, chunks=k) for n, way, k in choices]
    assert "tuned: scaling still pays" in scaling(read(cases))


def test_what_looks_wrong(read):
    windows = [{"start_s": start, "round_s": 5 if start == 2 else 1} for start in range(5)]
    burn_in = {"windows": windows, "slow_spells": [{"start_s": 2, "end_s": 3, "factor": 5, "rank": 1}]}
    results = read([{**case(ranks=4), "slow_ranks": [3, 1], "burn_in": burn_in}])
    assert "slow ranks 3, 1." in wrong(results) and "spell from 2.0 to 3.0 s, on rank 1" in wrong(results)
    assert list(over_time.burn_in(results.cases).panels[0].events) == [2]
    assert wrong(read([case()])) == ""


def test_one_size_is_no_panel(read):
    cases = read([case(), case(backend="peer")]).cases
    for figure in (by_size.time_against_size(cases), by_size.error_against_size(cases)):
        assert figure.rows and not figure.panels


def test_a_step_stands_beside_what_changed(tmp_path):
    times = [1, 1.02, 0.99, 1.6, 1.01, 1, 1.3, 1.31, 1.29, 1.3]
    results = history_of(tmp_path, times, lambda day: "4.1" if day < 7 else "5.0")
    (panel,) = over_time.history(results.cases).panels
    assert list(panel.events.values()) == ["29% slower from 2026-03-07: mpi 4.1 → 5.0"]
    assert [best.time_s for best in remarks.best_settings(results)] == pytest.approx([1.3 * 2.25])


def test_noise_is_no_step(tmp_path):
    noise = random.Random(2)
    results = history_of(tmp_path, [noise.lognormvariate(0, 0.08) for _ in range(28)], mpi=str)
    assert over_time.history(results.cases).panels[0].events == {}


def test_links_are_drawn_by_rank_or_by_node(tmp_path):
    for ranks, member, slow in ((4, "rank", (1, 2)), (128, "node", (0, 1))):
        results = read_results([survey(tmp_path / "links.json", ranks)])
        bandwidth, _ = links.link_matrix(results.surveys).panels
        assert (bandwidth.member, bandwidth.outliers, bandwidth.cells[slow]) == (member, {slow}, 1e8)
        assert bandwidth.names[slow[1]].startswith("n02")
        assert verdict(results) == "failed" and "1 → 2 (n01 → n02)" in wrong(results)


def test_a_letter_that_no_font_has_is_named():
    assert fonts_for("Zoë ×³") == (["DejaVu Sans"], "")
    assert fonts_for("a\U00018b00")[1] == "\U00018b00"  # Khitan.
