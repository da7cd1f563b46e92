"""The command line: help, versions, and mistakes."""

import re

import pytest

FLAGS = {
    "run": ["--config", "--set", "--output", "--require", "--strict", "--preview", "--resume"],
    "plan": ["--config", "--set", "--ranks", "--format"],
    "verify": ["--output", "--junit", "--thorough", "--require", "--strict"],
    "tune": ["--config", "--output"],
    "transform": ["--inverse", "--set"],
    "compare": ["--threshold"],
    "info": ["--output", "--require"],
}

# MPI_Init fails where Open MPI is told to use a component that doesn't exist.
BROKEN_MPI = {"OMPI_MCA_pml": "absent"}


def test_help_lists_commands_exit_codes_and_the_default_commands_flags(fftbench):
    text = fftbench("--help", env=BROKEN_MPI, expect=0).stdout
    for word in [*FLAGS, *FLAGS["run"], "--version", "Exit codes"]:
        assert word in text


@pytest.mark.parametrize("command", FLAGS)
def test_each_command_has_help_and_each_flag_is_in_the_manual(fftbench, repository, command):
    text = fftbench(command, "--help", env=BROKEN_MPI, expect=0).stdout
    offered = set(re.findall(r"^  (?:-h,)?(--[a-z-]+)", text, re.MULTILINE))
    assert offered >= set(FLAGS[command])
    manual = (repository / "docs" / "commands.md").read_text()
    assert [flag for flag in offered if f"`{flag}" not in manual] == []


def test_version_names_the_libraries(fftbench):
    text = fftbench("--version", env=BROKEN_MPI, expect=0).stdout
    assert re.match(r"fftbench \d+\.\d+\.\d+ \(commit \S+", text)
    for library in ("mpi", "fftw", "hdf5"):
        assert re.search(rf"^ +{library} +.*\d", text, re.MULTILINE)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ([], "--config"),
        (["verfy"], "verify"),
        (["cube.json"], "--config"),
        (["--confg", "a.json"], "--confg"),
        (["--config"], "--config"),
        (["--config", "a.json", "--config", "b.json"], "--config"),
        (["--set", "shape=4", "--output", ""], "--output"),
        (["--set", "shape=4", "stray"], "stray"),
        (["info", "--require", "gpu,tpu"], "tpu"),
        (["info", "--strict"], "--strict"),
        (["plan", "--set", "shape=4", "--format", "xml"], "xml"),
        (["plan", "--set", "shape=4", "--ranks", "many"], "--ranks"),
        (["transform", "only.h5"], "OUT"),
    ],
)
def test_a_mistake_is_named(fftbench, words, named):
    run = fftbench(*words, expect=2)
    assert named in run.stderr
    assert run.stdout == ""


def test_a_mistake_is_printed_once_under_a_launcher(fftbench):
    assert fftbench("--confg", ranks=3, expect=2).stderr.count("--confg") == 1


def test_run_is_the_default_and_a_value_is_never_taken_for_a_command(fftbench):
    run = fftbench("--set", "shape=4x4x4", "--set", "iterations=1", "--output", "info", expect=0)
    assert run.case["status"] == "passed"


def test_the_command_may_follow_its_options(fftbench):
    assert fftbench("--output", "-", "info", expect=0).result["ranks"] == 1


def test_plan_needs_no_mpi(fftbench):
    run = fftbench("plan", "--set", "shape=8x8x8", "--ranks", "4", env=BROKEN_MPI, expect=0)
    assert run.stdout != ""
