"""fftbench, the job script and a whole study on two nodes of a real SLURM, with two ranks on each."""

import csv
import shlex
import subprocess

import pytest

from studies import FFTBENCH, JOB_SCRIPT, QUICK, SUBMIT, read, succeeded, write

GRIDS = [[4, 1], [1, 4], [2, 2]]


def srun(cluster, folder, config):
    """A plain srun: this cluster's default plugin suits the MPI."""
    path, output = write(folder / "config.json", {**QUICK, **config}), folder / "result.json"
    succeeded(
        cluster.run("srun", "-N2", "--ntasks-per-node=2", FFTBENCH, "--config", path, "--output", output)
    )
    result = read(output)
    assert result["environment"]["slurm"] and set(result["environment"]["hosts"]) == {"node1", "node2"}
    for case in result["cases"]:
        assert (case["status"], case["ranks"], case["nodes"]) == ("passed", 4, 2), case["requested"]
    return result["cases"]


@pytest.mark.parametrize("shape", [[16, 32, 16], [10, 7, 13]])
def test_peer_transforms_across_nodes(two_nodes, tmp_path, shape):
    sweep = {"pdims": GRIDS, "layout": ["natural", "transposed"], "in_place": [False, True]}
    cases = srun(two_nodes, tmp_path, {"shape": shape, "backend": "peer", "sweep": sweep})
    assert [case["config"]["backend"] for case in cases] == ["peer"] * 12
    for case in cases:
        # Messages have phases of their own. A neighbour's memory is used while computing.
        routes = {"fft" in phase["name"] for phase in case["phases"] if phase["exchanged_bytes"]}
        assert routes == {True, False}, case["requested"]


def test_peer_workloads_across_nodes(two_nodes, tmp_path):
    sweep = {"pdims": GRIDS, "workload": ["convolve", "poisson", "transpose", "halo"]}
    halo = {"width": [1, 2, 1], "periodic": [True, True, False]}
    assert (
        len(srun(two_nodes, tmp_path, {"shape": [16] * 3, "backend": "peer", "halo": halo, "sweep": sweep}))
        == 12
    )


def test_the_job_script_keeps_a_log_per_task(two_nodes, tmp_path):
    config = write(tmp_path / "a config.json", {"shape": [16] * 3, **QUICK})
    jobs = []
    for options in (["--gpus-per-node=0"], []):
        command = ["sbatch", "--parsable", *options, JOB_SCRIPT, "--config", config]
        jobs.append(
            succeeded(two_nodes.run(*command, cwd=tmp_path, env={"FFTBENCH": FFTBENCH})).stdout.strip()
        )
    two_nodes.wait_for_jobs()
    folder = tmp_path / "results" / jobs[0]
    assert sorted(log.name for log in folder.glob("*.log")) == [f"task-{task}.log" for task in range(4)]
    (case,) = read(folder / "result.json")["cases"]
    assert (case["status"], case["ranks"], case["nodes"]) == ("passed", 4, 2)

    # The cluster's GPUs are pretended. A job that asked for them must end badly, unless this machine has one.
    has_gpu = subprocess.run([FFTBENCH, "info", "--require", "gpu"], capture_output=True).returncode == 0
    assert ("ended with status 0" in (tmp_path / f"fftbench-{jobs[1]}.log").read_text()) == has_gpu


def test_a_study_from_submission_to_report(two_nodes, tmp_path):
    name = """it's "a" $(touch ran) `touch ran` #1 %j \\"""
    home = tmp_path / name
    home.mkdir()
    # Stands for a node that breaks one step, once.
    program = home / "flaky fftbench"
    program.write_text(
        '#!/bin/sh\ncase "$*" in *n2-r2-32x16x16-peer*) [ -e mended ] || exit 9 ;; esac\n'
        f'exec {shlex.quote(FFTBENCH)} "$@"\n'
    )
    program.chmod(0o755)
    write(home / "site.json", {"fftbench": "./flaky fftbench", "partition": "test", "ranks_per_node": 2})
    study = {"name": name, "scaling": "weak", "nodes": [1, 2], "sizes": [16], "repeats": 2, "config": QUICK}
    write(home / "study.json", {**study, "backends": ["peer", "nccl"]})

    def submit(*arguments):
        return two_nodes.run(SUBMIT, *arguments, cwd=home)

    assert "16x16x16 nccl on 2 ranks" in succeeded(submit("study.json")).stderr
    (folder,) = (home / "studies").iterdir()
    first_ids = read(folder / "submissions.json")["job_ids"]
    assert two_nodes.run("squeue", "-h", "-o%j", "-j", first_ids["report"][0]).stdout == f"{name}-report\n"
    status = submit("status", folder, "--wait")
    assert status.returncode == 1 and "waiting for jobs" in status.stderr
    assert status.stdout.count(" failed: ") == 1 and "32x16x16 peer failed" in status.stdout
    assert status.stdout.count("nccl skipped") == 4
    assert "exit code 9" in (folder / f"logs/n2-r2-{first_ids['n2-r2'][0]}.log").read_text()
    assert (folder / "report/report.html").exists()

    kept = {path: path.read_bytes() for path in (folder / "results").iterdir()}
    (home / "mended").touch()
    succeeded(submit("resubmit", folder))
    succeeded(submit("status", folder, "--wait"))
    attempts = {job: len(ids) for job, ids in read(folder / "submissions.json")["job_ids"].items()}
    assert attempts == {"n1-r1": 1, "n2-r1": 1, "n1-r2": 1, "n2-r2": 2, "report": 2}
    assert len(kept) == 7 and all(path.read_bytes() == content for path, content in kept.items())

    with open(folder / "report/weak-scaling.csv", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["direction"] == "forward"]
    drawn = [(row["name"], row["shape"], row["nodes"], row["runs"]) for row in rows]
    assert drawn == [(name, "16×16×16", "1", "2"), (name, "32×16×16", "2", "2")]
    assert not list(tmp_path.rglob("ran"))


def test_a_study_tunes_at_each_node_count(two_nodes, tmp_path):
    study = write(tmp_path / "s.json", {"nodes": [1, 2], "sizes": 16, "tune": 1, "config": QUICK})
    site = write(tmp_path / "site.json", {"fftbench": FFTBENCH, "ranks_per_node": 2})
    succeeded(two_nodes.run(SUBMIT, study, "--site", site, "--output", tmp_path / "study"))
    two_nodes.wait_for_jobs()
    succeeded(two_nodes.run(SUBMIT, "status", tmp_path / "study"))
    for nodes in (1, 2):
        name = f"n{nodes}-r1-16x16x16-auto.json"
        (case,) = read(tmp_path / "study/results" / name)["cases"]
        assert case["requested"]["pdims"] == read(tmp_path / "study/tuned" / name)["pdims"] != "auto"
    assert (tmp_path / "study/report/strong-scaling.png").exists()
