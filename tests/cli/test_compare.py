"""`fftbench compare`, on made-up results whose right verdict is known, and on a real one."""

import json
import statistics

import pytest

STEADY = (1.0, 1.01, 0.99, 1.02, 0.98, 1.0, 3.0)
WILD = (0.5, 0.6, 0.8, 1.0, 1.3, 1.6, 2.0)


def case(time_s=0.01, *, inverse_s=None, pattern=STEADY, status="passed", ranks=2, **keys):
    def timing(scale):
        samples = [scale * value for value in pattern]
        return {"median_s": statistics.median(samples), "samples_s": samples}

    requested = {"name": "cube", "shape": [64, 64, 64], **keys}
    timings = {"forward": timing(time_s), "inverse": timing(inverse_s or time_s)}
    return {
        "requested": requested,
        "config": dict(requested),
        "ranks": ranks,
        "status": status,
        "reason": "the planted cause",
        "timing": timings if status == "passed" else {},
    }


def result(cases, **environment):
    return {"schema_version": 1, "environment": {"mpi": "Open MPI 4", **environment}, "cases": cases}


def write(path, cases, **environment):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(result(cases, **environment)))
    return path


@pytest.fixture
def compare(fftbench, tmp_path):
    def run(old, new, *flags, expect):
        sides = write(tmp_path / "old.json", old), write(tmp_path / "new.json", new)
        return fftbench("compare", *sides, "--output", "verdicts.json", *flags, expect=expect)

    return run


def verdicts(run):
    return [entry["verdict"] for entry in run.cases]


def test_a_real_result_passes_against_itself_and_fails_when_slowed(fftbench, shim, tmp_path):
    config = {"shape": [8, 8, 8], "threads": 1, "iterations": 31, "sweep": {"workload": ["fft", "poisson"]}}
    run = fftbench.run(config, "--set", "device=cpu", prefix=shim("made_up_clock", "scheduler_report"))
    assert "2 same" in fftbench("compare", run.output, run.output, expect=0).stdout
    slowed = run.result
    timing = slowed["cases"][1]["timing"]["apply"]
    timing["samples_s"] = [10 * sample for sample in timing["samples_s"]]
    (tmp_path / "slowed.json").write_text(json.dumps(slowed))
    compared = fftbench("compare", run.output, "slowed.json", "--output", "-", expect=1)
    assert verdicts(compared) == ["same", "slower"]


@pytest.mark.parametrize(
    ("old", "new", "verdict", "code"),
    [
        (case(), case(0.013), "slower", 1),
        (case(), case(0.005, inverse_s=0.013), "slower", 1),
        (case(), case(0.007), "faster", 0),
        (case(), case(0.0105), "same", 0),
        (case(pattern=WILD), case(0.012, pattern=WILD), "inconclusive", 4),
        (case(pattern=WILD), case(pattern=WILD[1:]), "inconclusive", 4),
        ({**case(), "disturbance": 0.9}, {**case(0.39), "disturbance": 0.9}, "inconclusive", 4),
        ({**case(), "disturbance": 0.9}, case(0.005), "inconclusive", 4),
        (case(), case(status="failed"), "newly failing", 1),
        (case(), case(status="error"), "newly failing", 1),
        (case(status="skipped"), case(status="failed"), "newly failing", 1),
        (case(), case(status="skipped"), "missing", 1),
        (case(), {**case(), "timing": {}}, "missing", 1),
        (case(status="failed"), case(status="failed"), "still failing", 0),
        (case(status="skipped"), case(status="skipped"), "skipped", 0),
        (case(status="failed"), case(), "fixed", 0),
    ],
)
def test_verdicts(compare, old, new, verdict, code):
    run = compare([old], [new], expect=code)
    assert verdicts(run) == [verdict]
    assert f"1 {verdict}." in run.stdout


def test_inconclusive_says_why_and_what_next_but_a_regression_comes_first(compare, tmp_path):
    busy = {**case(0.39), "disturbance": 0.9}
    run = compare([case()], [busy], "--junit", "c.xml", expect=4)
    (finding,) = run.result["findings"]
    assert (run.result["verdict"], finding["kind"]) == ("inconclusive", "busy")
    assert run.stdout.startswith(finding["reason"]) and finding["next"] in run.stdout
    assert "No regression" not in run.stdout and 'type="inconclusive"' in (tmp_path / "c.xml").read_text()
    assert (
        compare([case(), case(ranks=4)], [busy, case(0.02, ranks=4)], expect=1).result["verdict"] == "failed"
    )


def test_a_busy_job_is_left_out_where_others_are_quiet(compare):
    assert verdicts(compare([case()], [case(0.0101), {**case(0.39), "disturbance": 0.9}], expect=0)) == [
        "same"
    ]


def test_a_result_may_be_called_accept(fftbench, tmp_path):
    write(tmp_path / "mine/accept.json", [case()])
    assert "1 same" in fftbench("compare", "mine", "mine/accept.json", expect=0).stdout


def test_cases_match_by_request_and_ranks_in_any_order(compare):
    old = [case(0.01, backend="mpi"), case(0.02, backend="peer"), case(0.04, backend="mpi", ranks=1)]
    new = [case(0.01, backend="mpi", ranks=4), old[1], old[0]]
    run = compare(old, new, expect=1)
    assert verdicts(run) == ["same", "same", "missing", "added"]
    assert "ranks=2 backend=peer" in run.stdout


def test_spelling_of_a_request_does_not_matter(compare):
    new = case(timeout_s=600.0, save=None)
    new["requested"] = dict(reversed(new["requested"].items()))
    assert verdicts(compare([case(timeout_s=600)], [new], expect=0)) == ["same"]


def test_no_match_says_what_differs_and_ignore_bridges_it(compare):
    old, new = [case(backend="mpi")], [case(0.005, backend="peer")]
    assert "backend: mpi -> peer" in compare(old, new, expect=2).stderr
    assert verdicts(compare(old, new, "--ignore", "backend", expect=0)) == ["faster"]
    assert "bakend" in compare(old, new, "--ignore", "bakend", expect=2).stderr
    assert "hold none" in compare(old, [], expect=2).stderr


@pytest.mark.parametrize(
    ("threshold", "code"),
    [("50%", 0), ("50", 0), ("0.5", 0), ("20%", 1), ("0.5%", 1), ("1", 2), ("-5", 2), ("nan", 2), ("5x", 2)],
)
def test_threshold(compare, threshold, code):
    compare([case()], [case(0.013)], f"--threshold={threshold}", expect=code)


@pytest.mark.parametrize(("spread", "code"), [(0.01, 1), (0.3, 4)])
def test_spread_between_jobs_counts_as_noise(fftbench, compare, tmp_path, spread, code):
    old = [case(0.01 * (1 + spread * step)) for step in (-1, 0, 1)]
    new = [case(0.012 * (1 + spread * step)) for step in (-1, 0, 1)]
    in_one_file = compare(old, new, expect=code).case
    assert in_one_file["timing"]["forward"]["old_jobs"] == 3
    assert in_one_file["timing"]["forward"]["noise_from"] == "jobs"

    olds = [write(tmp_path / "before" / f"job{i}" / "result.json", [entry]) for i, entry in enumerate(old)]
    news = [write(tmp_path / "after" / f"{i}.json", [entry]) for i, entry in enumerate(new)]
    (tmp_path / "before" / "config.json").write_text('{"shape": [64, 64, 64]}')
    by_folder = fftbench("compare", "before", "after", "--output", "-", expect=code)
    assert by_folder.case == in_one_file
    assert "config.json" in by_folder.stderr
    by_flags = fftbench("compare", "--old", *olds, olds[0], "--new", *news, "--output", "-", expect=code)
    assert by_flags.case == in_one_file


def test_one_failure_among_repeats_is_a_regression(compare):
    run = compare([case()] * 3, [case(), case(status="failed"), case()], expect=1)
    assert "newly failing: failed in 1 of 3 jobs: the planted cause" in run.stdout


def test_differences_in_environment_and_resolved_keys_are_noted(fftbench, tmp_path):
    old, new = case(wire="float16"), case(wire=16)
    old["config"]["backend"], new["config"]["backend"] = "peer", "mpi"
    write(tmp_path / "old.json", [old], date="Monday", slurm={"job_id": "1", "partition": "a"})
    write(tmp_path / "new.json", [new], date="Friday", slurm={"job_id": "2", "partition": "b"}, mpi="MPICH")
    printed = fftbench("compare", "old.json", "new.json", expect=0).stdout
    for line in (
        "mpi: Open MPI 4 -> MPICH",
        "slurm.partition: a -> b",
        "backend: peer -> mpi",
        "wire=16",
    ):
        assert line in printed
    assert "Monday" not in printed
    assert "job_id" not in printed


def test_labels_stay_text(compare):
    labelled = [case(name="a\x1b[2J\n{}%s")]
    assert "a [2J {}%s" in compare(labelled, labelled, expect=0).stdout


DAMAGED = {
    "empty": "",
    "truncated": json.dumps(result([case()]))[:-40],
    "binary": "\x89HDF\r\n\x1a\n\0\0",
    "foreign": '{"benchmarks": []}',
    "list": "[1, 2]",
    "newer": json.dumps({**result([]), "schema_version": 2}),
    "no-cases": json.dumps(result(7)),
    "no-case": json.dumps(result([7])),
    "no-ranks": json.dumps(result([case(ranks="two")])),
    "odd-status": json.dumps(result([case(status="fine")])),
    "negative": json.dumps(result([case(-1)])),
    "null-sample": json.dumps(result([{**case(), "timing": {"forward": {"samples_s": [None]}}}])),
    "huge": json.dumps(result([case(12345.0)])).replace("12345.0", "1e999"),
    "deep": json.dumps(result([case(shape="X")])).replace('"X"', "[" * 100_000 + "]" * 100_000),
}


@pytest.mark.parametrize("kind", [*DAMAGED, "absent"])
def test_a_damaged_or_foreign_file_is_named(fftbench, tmp_path, kind):
    good = write(tmp_path / "good.json", [case()])
    if kind in DAMAGED:
        (tmp_path / f"{kind}.json").write_text(DAMAGED[kind])
    run = fftbench("compare", good, f"{kind}.json", expect=2)
    assert f"{kind}.json" in run.stderr
    assert "good.json" not in run.stderr


def test_wrong_command_lines(fftbench, tmp_path):
    good = write(tmp_path / "good.json", [case()])
    (tmp_path / "bare").mkdir()
    assert "two sides" in fftbench("compare", good, expect=2).stderr
    assert "bare" in fftbench("compare", good, "bare", expect=2).stderr
    fftbench("compare", good, good, "--output", good, expect=2)
    assert json.loads(good.read_text()) == result([case()])
