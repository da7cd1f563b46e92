"""The submitter without SLURM: what study and site files expand to, and what is refused."""

import json
import math
import os
import shutil
import subprocess
import sys

import pytest

from studies import FFTBENCH, ROOT, SUBMIT, succeeded, write

sys.path.insert(0, str(ROOT / "slurm"))
from fftbench_study.status import acceptance_outcome, outcome  # noqa: E402
from fftbench_study.study import grown, read_study  # noqa: E402

STUDY = {"nodes": [1, 2], "sizes": [16]}


@pytest.fixture
def dry_run(tmp_path):
    def run(study, **site):
        write(tmp_path / "site.json", {"fftbench": FFTBENCH, **site})
        path = write(tmp_path / "study.json", study) if isinstance(study, dict) else study
        return subprocess.run([SUBMIT, path, "--dry-run"], cwd=tmp_path, capture_output=True, text=True)

    return run


def test_weak_shapes_keep_the_points_per_node():
    shapes = [grown((64, 64, 64), nodes) for nodes in (1, 2, 6, 8)]
    assert shapes == [(64, 64, 64), (128, 64, 64), (192, 128, 64), (128, 128, 128)]
    assert all(math.prod(grown((6, 10, 7), nodes)) == 420 * nodes for nodes in range(1, 200))


def test_a_job_per_node_count_and_repeat_and_a_step_per_size_and_backend(tmp_path):
    path = tmp_path / "study.json"
    text = '\ufeff{"nodes": [2, "1"], // a comment\n "sizes": [8, "4x6", [8, 8, 8]], "repeats": 2.0,\r\n'
    path.write_text(text + '"backends": ["MPI", "peer"], "name": "a//b"}', encoding="utf-8")
    study = read_study(path)
    assert study.name == "a//b"
    assert [job.name for job in study.jobs] == ["n1-r1", "n2-r1", "n1-r2", "n2-r2"]
    assert [step.title for step in study.jobs[0].steps] == ["8x8x8 mpi", "8x8x8 peer", "4x6 mpi", "4x6 peer"]


def test_a_studys_config_may_be_spelled_in_any_way_that_a_run_takes(tmp_path):
    (tmp_path / "c.json").write_text("{'precision': 'double', # a comment\n 'in_place': True,}", "utf-16")
    study = write(tmp_path / "study.json", {"nodes": 1, "sizes": 8, "config": "c.json"})
    site = write(tmp_path / "site.json", {"fftbench": FFTBENCH})
    assert read_study(study, site).document["config"] == {"precision": "double", "in_place": True}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_study_is_read_as_a_config_is_in_any_locale(tmp_path, encoding):
    (tmp_path / "s.json").write_text("{'name': 'Zoë', '_comment': 1, 'nodes': [1,], 'sizes': 8,}", encoding)
    (tmp_path / "site.json").write_text("{'account': 'é',}", encoding)
    environment = {**os.environ, "LC_ALL": "POSIX", "PYTHONUTF8": "0", "FFTBENCH": FFTBENCH}
    done = subprocess.run([SUBMIT, "s.json", "--dry-run"], cwd=tmp_path, env=environment, capture_output=True)
    assert "studies/Zoë-" in succeeded(done).stdout.decode()


def test_a_dry_run_names_the_jobs_that_will_not_fit(dry_run):
    study = {"nodes": [1, 8], "sizes": [64, 4096], "repeats": 2}
    (warning,) = succeeded(dry_run(study, machine="a100x4", gpus_per_node=4)).stderr.splitlines()
    assert "4096x4096x4096 auto won't fit in n1-r1, n1-r2: a GPU needs" in warning
    assert "memory is unchecked" in succeeded(dry_run(study, gpus_per_node=4)).stderr


def test_a_dry_run_shows_the_site_and_writes_nothing(dry_run, tmp_path):
    site = {"account": "a 1", "partition": "gpu", "modules": ["cuda/13"], "gpus_per_node": 4, "mpi": "pmix"}
    shown = succeeded(dry_run({**STUDY, "cpus_per_rank": 8}, **site)).stdout
    for line in ('--account="a 1"', "--partition=gpu", "--nodes=2", "--gpus-per-node=4", "--cpus-per-task=8"):
        assert f"#SBATCH {line}\n" in shown
    assert "module load cuda/13 ||" in shown and "--require gpu" in shown
    assert "--kill-on-bad-exit=1 --ntasks=8 --ntasks-per-node=4 --cpus-per-task=8 --mpi=pmix" in shown
    assert sorted(path.name for path in tmp_path.iterdir()) == ["site.json", "study.json"]


@pytest.mark.parametrize("path", sorted((ROOT / "slurm/studies").glob("*.json")), ids=lambda path: path.stem)
def test_the_shipped_studies_run_with_the_shipped_site(dry_run, path):
    assert "Dry run" in succeeded(dry_run(path, **json.loads((ROOT / "slurm/site.json").read_text()))).stdout


@pytest.mark.parametrize(
    ("study", "site", "message"),
    [
        ({"node": [1]}, {}, 'did you mean "nodes"'),
        ({"nodes": []}, {}, '"nodes" is needed'),
        ({"nodes": [0]}, {}, '"nodes" takes whole numbers'),
        ({"sizes": None}, {}, '"sizes" is needed'),
        ({"sizes": [[1, 2, 3, 4]]}, {}, "one to three"),
        ({"sizes": [2.5]}, {}, '"sizes" takes whole numbers'),
        ({"repeats": 10**6}, {}, "more than 1000 jobs"),
        ({"scaling": "both"}, {}, '"strong" or "weak"'),
        ({"backends": ["../x"]}, {}, '"backends" takes'),
        ({"time": "1h"}, {}, "time limit"),
        ({"name": "two\nlines"}, {}, "one line"),
        ({"config": {"save": "x.h5"}}, {}, '"save"'),
        ({"config": {"sweep": {"shape": [[8]]}}}, {}, '"sizes" instead'),
        ({"config": {"precison": "float64"}}, {}, "precision"),
        ({"tune": 5, "config": {"sweep": {"batch": [1, 2]}}}, {}, "one winner"),
        ({"accept": True}, {}, '"sizes" has no use beside "accept"'),
        ({"accept": True, "sizes": None, "config": {"batch": 2}}, {}, "accept takes only"),
        ({"accept": True, "sizes": None, "config": {"backend": "mpj"}}, {}, "mpj"),
        ({}, {"machine": "h100x9"}, "h100x9"),
        ({}, {"acount": "x"}, 'did you mean "account"'),
        ({}, {"sbatch_options": ["--mem 0"]}, "one long option per item"),
        ({}, {"fftbench": "./absent"}, "absent is not there"),
    ],
)
def test_bad_input_is_refused_before_any_job(dry_run, study, site, message):
    done = dry_run({**STUDY, **study}, **site)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    ("statuses", "complete", "state"),
    [
        (["passed", "passed"], True, "passed"),
        (["passed", "skipped"], True, "skipped"),
        (["passed", "failed"], True, "failed"),
        (["skipped", "error"], True, "failed"),
        (["inconclusive", "passed"], True, "inconclusive"),
        (["inconclusive", "failed"], True, "failed"),
        (["passed"], False, "failed"),
        ([], True, "failed"),
    ],
)
def test_a_step_is_judged_by_its_result(tmp_path, statuses, complete, state):
    result = {"complete": complete, "cases": [{"status": status} for status in statuses]}
    assert outcome(write(tmp_path / "result.json", result)).state == state


def test_an_acceptance_is_judged_by_its_verdict_file(tmp_path):
    path = tmp_path / "accept.json"
    assert acceptance_outcome(path).state == "inconclusive"
    for verdict in ("passed", "failed", "inconclusive"):
        write(path, {"verdict": verdict, "ranks": 2, "findings": [{"reason": "Why.", "next": "How."}]})
        found = acceptance_outcome(path, 2)
        assert (found.state, found.reason) == (verdict, "Why. How.")
    assert acceptance_outcome(path, 4).state == "failed"
    path.write_text("{")
    assert acceptance_outcome(path).state == "inconclusive"


def test_an_acceptance_needs_only_its_node_counts(tmp_path):
    site = write(tmp_path / "site.json", {"fftbench": FFTBENCH, "gpus_per_node": 4})

    def accept(*arguments):
        command = [SUBMIT, "accept", "--site", site, "--dry-run", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    shown = succeeded(accept("--nodes", "1,2", "8", "--budget", "1200")).stdout
    for nodes in (1, 2, 8):
        assert f'start accept --budget=1200 --output "$study/results/n{nodes}-r1"' in shown
    assert shown.count("#SBATCH --time=27\n") == 3 and shown.count("scripts/plot") == 1
    for wrong in (["--nodes", "0"], ["--nodes", "many"], ["--nodes", "1", "--budget", "0"]):
        assert accept(*wrong).returncode == 2


def test_a_study_of_the_first_release_is_judged_by_its_rank_counts(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/study", tmp_path / "study")
    command = [sys.executable, SUBMIT, "status", folder]
    without_slurm = {"env": {"PATH": ""}, "capture_output": True, "text": True}
    assert "1 passed" in succeeded(subprocess.run(command, **without_slurm)).stdout

    (path,) = (folder / "results").iterdir()
    result = json.loads(path.read_text())
    result["cases"][0]["ranks"] = 1
    write(path, result)
    done = subprocess.run(command, **without_slurm)
    assert done.returncode == 1 and "its rank count is 1, and the job's is 2" in done.stdout
