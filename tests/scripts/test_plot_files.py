"""scripts/plot as users run it: the files that it writes, and those that it refuses."""

import csv
import json
import os
import re
import subprocess
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from made_up import case, survey, write
from page import Page

from fftbench_plot import progress
from fftbench_plot.best import advised_config
from fftbench_plot.results import read_results
from fftbench_plot.text import for_matplotlib, for_spreadsheet, quantity

FIGURES = ["time-vs-size", "strong-scaling", "weak-scaling", "phases", "heat-map", "baselines", "limit"]
FIGURES += ["error-vs-size", "links"]
NAME = '=1+1,"<b>$x^$\\ 場'


@pytest.fixture(scope="module")
def drawn(tmp_path_factory, plot):
    folder = tmp_path_factory.mktemp("plot")
    choices = [(64, 1, "mpi"), (64, 2, "mpi"), (64, 2, "peer"), (128, 2, "mpi")]
    cases = [case([n, 64, 64], p, name=NAME, backend=way, baseline_s=0.02) for n, p, way in choices]
    write(folder / "in/deep/good.json", cases)
    write(
        folder / "in/bad.json",
        [{**case(status="failed"), "reason": "<i>bin 7</i>\x1b\ud800"}],
        complete=False,
    )
    survey(folder / "in/links.json", 4)
    (folder / "in/cut.json").write_text('{"schema_version": 1, "cases": [{')
    done = plot(folder / "in", "--output", folder / "out", "--title", "<u>title")
    return done, folder / "out"


def test_a_damaged_file_is_named_and_the_others_are_drawn(drawn):
    done, out = drawn
    assert done.returncode == 2
    assert "cut.json: left out" in done.stderr and "bad.json: its job has not finished" in done.stderr
    assert all(line.startswith("plot: ") for line in done.stderr.splitlines() if "font cache" not in line)
    expected = {f"{name}.{kind}" for name in FIGURES for kind in ("png", "svg", "pdf", "csv")}
    assert {path.name for path in out.iterdir()} == expected | {
        "cases.csv",
        "best-settings.csv",
        "report.html",
    }


def test_the_report_stands_alone_and_its_labels_stay_text(drawn):
    page = Page(drawn[1] / "report.html")
    assert page.tags.count("img") == len(FIGURES)
    assert all(link.startswith(("data:", "#")) for link in page.links)
    assert not {"b", "i", "u", "script", "link"} & set(page.tags)
    assert all(text in page.text for text in (NAME, "<i>bin 7</i>", "<u>title", "cut.json"))


def test_labels_stay_text_in_csv_and_svg(drawn):
    with open(drawn[1] / "cases.csv", newline="", encoding="utf-8") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {f"'{NAME}", "study"}
    assert NAME in "".join(ElementTree.parse(drawn[1] / "phases.svg").getroot().itertext())


def test_text():
    assert [for_spreadsheet(label) for label in ("@a", "\t-1", "a=b")] == ["'@a", "' -1", "a=b"]
    assert for_matplotlib("_a$b$", 20) == r" _a\$b\$"
    assert for_matplotlib("long " * 100 + "wire float16", 20).endswith("float16")
    assert [quantity(t, "seconds") for t in (1234, 0.9999, 0.0123, 5e-7)] == [
        "1230 s",
        "1 s",
        "12.3 ms",
        "500 ns",
    ]


def result_with(**fields):
    return json.dumps({"schema_version": 1, "cases": [case(), {**case(), **fields}]})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[" * 100_000,
        "[]",
        '{"shape": [8, 8, 8]}',
        '{"schema_version": 2, "cases": []}',
        '{"schema_version": 1}',
        '{"schema_version": 1, "cases": [7]}',
        result_with(ranks=0),
        result_with(config={"shape": "big"}),
        result_with(config={"shape": [8], "axes": ["x"]}),
        result_with(timing={"forward": {"median_s": "fast"}}),
        result_with(timing={"forward": {"median_s": -1}}),
        result_with(timing={"forward": {"median_s": float("nan")}}),
        result_with(timing={"forward": {"median_s": 1, "ci95_s": [1]}}),
        result_with(phases=[{}]),
        result_with(disturbance="much"),
        '{"searches": [{}]}',
        '{"per_rank": 7}',
        '{"schema_version": 1, "command": "accept", "verdict": "fine"}',
    ],
    ids=range(19),
)
def test_a_wrong_file_is_named_and_gives_no_case(tmp_path, text):
    (tmp_path / "wrong.json").write_text(text)
    results = read_results([tmp_path / "wrong.json"])
    assert results.bad_input and results.cases == []
    assert "wrong.json" in results.notes[0]


def test_a_folder_may_hold_configs_and_a_file_counts_once(tmp_path):
    (tmp_path / "config.json").write_text('{"shape": [8, 8, 8]}')
    results = read_results([tmp_path, write(tmp_path / "result.json", [case()])])
    assert not results.bad_input and len(results.cases) == 1
    assert "config.json" in results.notes[0]


def test_nothing_to_draw(tmp_path, plot):
    done = plot(tmp_path / "absent.json", "--output", tmp_path / "out")
    assert done.returncode == 2 and "absent.json: left out" in done.stderr
    assert not (tmp_path / "out").exists()


def test_an_output_that_cannot_be_written(tmp_path, plot):
    result = write(tmp_path / "result.json", [case()])
    done = plot(result, "--output", result / "out")
    assert done.returncode == 3 and "choose another --output" in done.stderr


def test_earlier_figures_go_and_other_files_stay(tmp_path, plot):
    for name in ("phases.png", "phases-2.svg", "phases-notes.png"):
        (tmp_path / name).touch()
    assert plot(write(tmp_path / "r.json", [case(status="failed")]), "--output", tmp_path).returncode == 0
    assert [path.name for path in tmp_path.glob("phases*")] == ["phases-notes.png"]


def test_real_results_fill_the_figures(tmp_path, plot):
    config = {"shape": [16] * 3, "iterations": 3, "warmup": 1, "sweep": {"workload": ["fft", "poisson"]}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    command = [os.environ["FFTBENCH"], "--config", "config.json", "--output", "result.json"]
    subprocess.run(command, cwd=tmp_path, check=True)
    done = plot("result.json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"plots/(.*)\.png", done.stdout) == ["phases", "limit"]
    measured = json.loads((tmp_path / "result.json").read_text())["cases"]
    with open(tmp_path / "plots/time-vs-size.csv", encoding="utf-8") as file:
        times = [float(row["time_s"]) for row in csv.DictReader(file)]
    configs = [advised_config(each["requested"]) for each in measured]
    assert configs == [{"shape": [16] * 3}, {"shape": [16] * 3, "workload": "poisson"}]
    assert times == [timing["median_s"] for each in measured for timing in each["timing"].values()]


@pytest.mark.parametrize("on_terminal", [True, False])
def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_log(monkeypatch, capsys, on_terminal):
    clock = iter([0, 0, 6, 8])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
    assert list(progress.with_progress([1, 1, 2], "pages", weight=float)) == [1, 1, 2]
    told = capsys.readouterr().err
    if on_terminal:
        assert "[#####...............] 1 of 3 pages, 18 s left\r" in told and told.endswith("\r\x1b[K")
    else:
        assert told == "plot: 1 of 3 pages, 18 s left\n"
