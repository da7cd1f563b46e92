"""The report of accept, verify, info and tune, and of what earlier releases stored."""

import csv
import json

import pytest
from made_up import acceptance, case, environment, write
from page import Page

from fftbench_plot.cli import main
from fftbench_plot.findings import findings, verdict
from fftbench_plot.machine import environment_tables, host_ranges
from fftbench_plot.report import report
from fftbench_plot.results import read_results


@pytest.fixture
def page_of(tmp_path):
    """Without figures, which take seconds."""

    def read(*paths):
        results = read_results(list(paths))
        (tmp_path / "report.html").write_text(report("title", results, []), encoding="utf-8")
        return Page(tmp_path / "report.html")

    return read


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def rows_of(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_an_acceptance_opens_with_verdict_machine_date_fault_and_remedy(tmp_path):
    folder = acceptance(tmp_path / "run", "slow-link")
    assert main([str(folder), "--output", str(tmp_path / "out")]) == 0
    page = Page(tmp_path / "out/report.html")
    assert page.texts[:2] == ["Acceptance report", "Failed"]
    top = ["alder, 2 nodes: n[01-02]", "2026-03-04", "It is slow-link.", "Mend slow-link.", "about links"]
    assert in_order(page.text, *top, "Pass matrix", "Links", "Best settings")
    assert page.text.count("It is slow-link.") == 1 and "Files with problems" not in page.text
    assert "n02: 2" in (tmp_path / "out/links.svg").read_text()
    (best,) = rows_of(tmp_path / "out/best-settings.csv")
    assert json.loads(best["config"]) == {"shape": [64] * 3, "chunks": 4}
    assert best["speed over the defaults"] == "1.5×"


def test_host_names_and_findings_stay_text(tmp_path, page_of):
    folder, odd = acceptance(tmp_path / "<u>run", "slow-link"), "<i>a&amp;b"
    for path in folder.glob("*.json"):
        text = path.read_text()
        for plain in ("n01", "alder", "Mend", "It is", "about", "a CPU", "chunks"):
            text = text.replace(plain, odd)
        path.write_text(text)
    page = page_of(folder, acceptance(tmp_path / "other"))
    assert not {"i", "u"} & set(page.tags) and "<u>run" in page.texts
    assert all(f"{odd}{rest}" in page.text for rest in (" slow-link.", " links", '": 4', ", n0"))


@pytest.mark.parametrize("name", [".", "accept.json"])
def test_a_sound_machine(tmp_path, page_of, name):
    page = page_of(acceptance(tmp_path / "run") / name)
    assert page.texts[1] == "Passed" and "Nothing looks wrong" in page.text and "Pass matrix" in page.text


def test_a_busy_machine_gets_no_advice_on_settings(tmp_path, page_of):
    page = page_of(acceptance(tmp_path / "run", "busy"))
    assert page.texts[1] == "Inconclusive" and page.texts[2].startswith("The machine was busy")
    assert "Mend busy." in page.text and "1 s (void)" not in page.text and "500 ms (void)" in page.text
    assert "chunks" not in page.text and "Nothing looks wrong" not in page.text


def test_several_node_counts_share_a_report_and_the_gravest_verdict(tmp_path, page_of):
    for nodes, kinds in ((1, ()), (2, ("slow-link",)), (4, ("slow-link",)), (10, ("busy",))):
        acceptance(tmp_path / f"runs/n{nodes}", *kinds, nodes=nodes)
    busy, slow = findings(read_results([tmp_path / "runs"]))
    assert "with 20 ranks on 10 nodes are void" in busy.text
    assert slow.text == "With 4 ranks on 2 nodes and 8 ranks on 4 nodes: It is slow-link."
    page = page_of(tmp_path / "runs")
    assert page.texts[1] == "Failed" and page.text.count('"chunks": 4') == 3
    assert in_order(page.text, "n1 2 ranks passed", "n2 4 ranks on 2 nodes failed", "n10 20 ranks")


@pytest.mark.parametrize("damage", ["links.json", "accept.json", None])
def test_an_acceptance_that_lost_a_file_has_not_passed(tmp_path, damage):
    folder = acceptance(tmp_path / "run")
    if damage:
        (folder / damage).write_text("{")
    else:
        (folder / "verify.json").unlink()
    assert verdict(read_results([folder])) == "inconclusive"


def test_a_study_that_lacks_a_job_has_not_passed(tmp_path):
    acceptance(tmp_path / "results/n2-r1")
    write(tmp_path / "logs/replaced.json", [case(status="failed")])
    for jobs, expected in ((["n2-r1"], "passed"), (["n2-r1", "n4-r1"], "inconclusive")):
        record = {"results": [f"results/{job}/accept.json" for job in jobs]}
        (tmp_path / "submissions.json").write_text(json.dumps(record))
        assert verdict(read_results([tmp_path])) == expected


@pytest.mark.parametrize("has_groups", [True, False])
def test_verify_gives_a_pass_matrix_and_no_figure(tmp_path, has_groups):
    checks = [
        ("transforms", case(name="verify-1-r2c")),
        ("transforms", case([32] * 3, name="verify-2-c2c", status="failed")),
        ("options", case(name="verify-3-in-place", backend="peer")),
        ("workloads", case(name="verify-4-halo-add", workload="halo")),
        ("faults", case(name="verify-5-planted-nan", inject="nan")),
    ]
    cases = [
        {**each, "disturbance": 0.9, **({"group": group} if has_groups else {})} for group, each in checks
    ]
    assert main([str(write(tmp_path / "verify.json", cases)), "--output", str(tmp_path / "out")]) == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "cases.csv",
        "pass-matrix.csv",
        "report.html",
    }
    columns = ("backend", "transforms", "options", "workloads", "faults")
    assert [[row[column] for column in columns] for row in rows_of(tmp_path / "out/pass-matrix.csv")] == [
        ["mpi", "1 of 2, failed", "", "1 of 1", "1 of 1"],
        ["peer", "", "1 of 1", "", ""],
    ]
    page = Page(tmp_path / "out/report.html")
    assert page.texts[1] == "Failed" and "1 of 5 checks failed" in page.text
    assert not any(word in page.text for word in ("busy", "unreliable", "Best settings"))


def test_stored_info_says_what_is_there_and_judges_nothing(root, page_of):
    page = page_of(root / "tests/stored/info.json")
    assert page.texts[1] == "Inconclusive" and "fftbench accept" in page.text
    assert "peer, mpi, mpi-p2p usable" in page.text and "no NVIDIA driver" in page.text


def test_a_stored_ranking_gives_its_winner(root, page_of):
    page = page_of(root / "tests/stored/ranking.json")
    assert page.texts[1] == "Passed"
    assert (
        '{"shape": [32, 32, 32], "pdims": [2, 1], "backend": "peer", "engine": "native", "chunks": 1}'
        in page.text
    )


@pytest.mark.parametrize("name", ["results/workloads.json", "study", "links.json"])
def test_stored_results_open_whole(root, name):
    results = read_results([root / "tests/stored" / name])
    assert results.notes == [] and (results.cases or results.surveys)
    assert "failed" not in {each.verdict for each in findings(results)}


def test_one_machine_is_one_environment(tmp_path):
    for nodes in range(1, 17):
        write(tmp_path / f"{nodes}.json", [case()], environment=environment(nodes))
    (rows,) = environment_tables(read_results([tmp_path]).environments)
    facts = {row["key"]: row["value"] for row in rows}
    assert (facts["hosts"], facts["date"]) == ("n[01-16]", "2026-03-04 05:01 to 05:16 UTC")


def test_host_ranges():
    hosts = ["r1n9-ib", "login", "r1n10-ib", "r1n12-ib", "r2n1-ib", "login"]
    assert host_ranges(hosts) == "login, r1n[9-10,12]-ib, r2n1-ib"
