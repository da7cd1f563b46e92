"""The set-up that quickstart and test share, with stand-ins for apt-get, sudo and id."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

NEEDS = 'need "The library" "libx-dev liby-dev" false; need Bash bash true; install_missing'


class Machine:
    """Its PATH has only the basic tools and the stand-ins, which log their calls."""

    def __init__(self, folder, root):
        self.folder, self.root = folder, root
        for name in ("dirname", "env", "true"):
            (folder / name).symlink_to(shutil.which(name))
        (folder / "calls").touch()

    def add(self, name, body="true"):
        (self.folder / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{self.folder}/calls"\n{body}\n')
        (self.folder / name).chmod(0o755)

    def run(self, commands, **environment):
        return subprocess.run(
            ["/bin/bash", "-euc", f'source "$0"; {commands}', self.root / "scripts/lib/setup.sh"],
            env={"PATH": str(self.folder), **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    def installs(self):
        return [line for line in (self.folder / "calls").read_text().splitlines() if " install " in line]


@pytest.fixture
def machine(tmp_path, root):
    machine = Machine(tmp_path, root)
    machine.add("id", "echo 0")
    machine.add("apt-get")
    return machine


def test_root_installs_only_what_is_missing(machine):
    assert machine.run(NEEDS).returncode == 0
    (call,) = machine.installs()
    assert call.startswith("apt-get") and call.endswith("--no-install-recommends libx-dev liby-dev")


def test_a_user_installs_through_sudo(machine):
    machine.add("id", "echo 1000")
    machine.add("sudo")
    assert machine.run(NEEDS).returncode == 0
    assert [call.split()[0] for call in machine.installs()] == ["sudo"]


def test_with_nothing_missing_apt_is_not_called(machine):
    assert machine.run("need Bash bash true; install_missing").returncode == 0
    assert (machine.folder / "calls").read_text() == ""


@pytest.mark.parametrize("obstacle", ["no apt", "no network", "no sudo", "sudo refuses", "not wanted"])
def test_where_it_cannot_install_it_says_what_to_get(machine, obstacle):
    if obstacle == "no apt":
        (machine.folder / "apt-get").unlink()
    if obstacle == "no network":
        machine.add("apt-get", "exit 100")
    if "sudo" in obstacle:
        machine.add("id", "echo 1000")
    if obstacle == "sudo refuses":
        machine.add("sudo", "exit 1")
    done = machine.run(NEEDS, FFTBENCH_NO_INSTALL="1" if obstacle == "not wanted" else "")
    assert done.returncode == 1
    assert all(text in done.stderr for text in ("- The library", "install libx-dev liby-dev", "module avail"))
    assert len(machine.installs()) == (obstacle == "no network")


def test_a_library_under_a_module_prefix_counts(machine):
    (machine.folder / "include").mkdir()
    (machine.folder / "include/fftw3.h").touch()
    assert machine.run("has_header fftw3.h", CMAKE_PREFIX_PATH=f"/absent:{machine.folder}").returncode == 0
    assert machine.run("has_header fftw3.h").returncode != 0


def test_users_never_get_slurm_daemons(machine):
    machine.run("need_build_tools; need_test_tools; install_missing", FFTBENCH_PYTHON="/absent")
    (call,) = machine.installs()
    assert "libfftw3-dev" in call and "python3-pytest" in call
    assert "slurm" not in call and "munge" not in call


def test_two_ranks_run_on_one_core(root):
    build = Path(os.environ["FFTBENCH"]).parent
    command = 'source "$0"; launch "$1" 2 --set shape=[8,8,8] --set iterations=2 --output -'
    core = str(min(os.sched_getaffinity(0)))
    done = subprocess.run(
        ["taskset", "-c", core, "bash", "-euc", command, root / "scripts/lib/setup.sh", build],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert '"ranks": 2' in done.stdout


def test_plot_finds_a_python_that_has_matplotlib(root):
    # -S hides the installed packages from the first interpreter.
    command = [sys.executable, "-S", root / "scripts/plot", "--help"]
    found = subprocess.run(command, capture_output=True, text=True)
    assert found.returncode == 0 and "report.html" in found.stdout
    absent = subprocess.run(command, env={**os.environ, "FFTBENCH_PYTHON": "/absent"}, capture_output=True)
    assert absent.returncode == 3 and b"with matplotlib" in absent.stderr
