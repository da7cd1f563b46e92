"""The result file: its schema, and that nothing is lost however the job ends."""

import json
import os
import signal
import stat
import time

import jsonschema
import pytest

QUICK = {"shape": [8, 6, 10], "device": "cpu", "warmup": 0, "iterations": 2}
SETTINGS = [word for key, value in QUICK.items() for word in ("--set", f"{key}={json.dumps(value)}")]


def closed(schema):
    """The schema, but refusing fields that it doesn't describe. The environment's are free."""
    if not isinstance(schema, dict):
        return schema
    copy = {key: value if key == "environment" else closed(value) for key, value in schema.items()}
    return {"additionalProperties": False, **copy} if "properties" in copy else copy


@pytest.fixture(scope="module")
def schema(repository):
    return closed(json.loads((repository / "configs/schemas/result.schema.json").read_text()))


def test_every_kind_of_case_matches_the_schema(fftbench, schema):
    sweep = {
        "workload": ["fft", "transpose"],
        "inject": [None, "nan", "fail"],
        "validate": ["gather", "distributed", "none"],
        "pdims": [[1, 2], [2, 2]],
    }
    config = {**QUICK, "baselines": ["fftw-mpi", "cufft"], "duration_s": 0.001, "sweep": sweep}
    result = fftbench.run(config, ranks=2, expect=1).result
    jsonschema.Draft202012Validator.check_schema(schema)
    jsonschema.validate(result, schema)
    statuses = {case["status"] for case in result["cases"]}
    assert statuses | {"inconclusive"} == set(schema["$defs"]["status"]["enum"])
    assert all(case["reason"] for case in result["cases"] if case["status"] != "passed")
    assert result["complete"] and result["in_progress"] is None


def test_the_resolved_config_runs_as_it_is(fftbench):
    first = fftbench.run({"shape": [12, 40], "device": "cpu", "workload": "convolve"}, ranks=2).case
    again = fftbench.run(first["config"], ranks=2).case
    assert again["requested"] == again["config"] == first["config"]


def test_json_on_standard_output_stands_alone(fftbench):
    run = fftbench(*SETTINGS, "--preview", "--output", "-", expect=0)
    assert run.case["status"] == "passed" and "reference" in run.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_job_leaves_its_cases_and_names_the_one_in_progress(fftbench, schema, number):
    process = fftbench.start(*SETTINGS, "--set", 'sweep={"duration_s": [0.001, 500]}', "--output", "out.json")
    path = fftbench.folder / "out.json"
    deadline = time.monotonic() + 60
    while not (path.exists() and json.loads(path.read_text())["cases"]):
        assert time.monotonic() < deadline and process.poll() is None
        time.sleep(0.02)
    process.send_signal(number)
    run = fftbench.finish(process)
    jsonschema.validate(run.result, schema)
    assert run.code != 0 and not run.result["complete"]
    assert run.case["status"] == "passed"
    assert run.result["in_progress"]["requested"]["duration_s"] == 500


def test_a_full_disk_keeps_the_cases_written_so_far(fftbench):
    # A limit on a file's size fails a write as a full disk does. MPI's own files must fit under it.
    sweep = json.dumps({"seed": list(range(100))})
    flags = ("--set", "name=" + "n" * 200, "--set", f"sweep={sweep}", "--output", "out.json")
    environment = {"OMPI_MCA_ess_singleton_isolated": "1", "PMIX_MCA_gds": "hash", "OMPI_MCA_btl": "self"}
    run = fftbench(*SETTINGS, *flags, prefix=("prlimit", "--fsize=40000"), env=environment, expect=3)
    assert "can't write out.json" in run.stderr
    assert 0 < len(run.cases) < 100 and not run.result["complete"]
    assert run.stdout.count("passed") == len(run.cases) + 1
    assert os.listdir(fftbench.folder) == ["out.json"]


@pytest.mark.parametrize("output", ["missing/out.json", ".", "config.json", "link.json"])
def test_a_wrong_output_path_is_refused_before_the_work(fftbench, output):
    text = json.dumps({**QUICK, "duration_s": 500})
    (fftbench.folder / "config.json").write_text(text)
    (fftbench.folder / "link.json").symlink_to("config.json")
    run = fftbench("--config", "config.json", "--output", output, ranks=2, expect=2)
    assert run.stderr.count("error:") == 1 and output in run.stderr
    assert (fftbench.folder / "config.json").read_text() == text


def test_a_link_is_followed_and_permissions_are_kept(fftbench):
    target = fftbench.folder / "target.json"
    target.write_text("old")
    target.chmod(0o640)
    (fftbench.folder / "link.json").symlink_to("target.json")
    assert fftbench(*SETTINGS, "--output", "link.json", expect=0).case["status"] == "passed"
    assert (fftbench.folder / "link.json").is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_pipe_is_written_once_and_not_replaced(fftbench):
    pipe = fftbench.folder / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    fftbench(*SETTINGS, "--output", "pipe", expect=0)
    assert json.loads(os.read(reader, 1 << 16))["complete"] and pipe.is_fifo()
    os.close(reader)
