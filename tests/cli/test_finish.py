"""The progress bar, the man page and bash's completion."""

import fcntl
import os
import pty
import re
import shutil
import struct
import subprocess
import termios

import pytest
from conftest import BINARY, MPI_ENVIRONMENT, MPIEXEC

SWEEP = ["--set", "shape=4^3", "--set", "device=cpu", "--set", "iterations=2", "--set", "sweep.seed=[1,2,3]"]


def on_terminal(command, columns, kind="xterm"):
    """What the command writes to standard error, where that is a terminal."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = {**os.environ, **MPI_ENVIRONMENT, "TERM": kind}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": terminal}
    subprocess.run(command, env=environment, timeout=120, check=True, **streams)
    os.write(terminal, b"\0")
    written = b""
    while not written.endswith(b"\0"):
        written += os.read(screen, 1 << 16)
    os.close(terminal)
    os.close(screen)
    return written[:-1].decode()


@pytest.mark.parametrize(("launcher", "columns"), [([], 100), ([MPIEXEC, "-n", "2"], 100), ([], 30)])
def test_a_terminal_gets_a_bar_that_fits_and_goes(launcher, columns):
    written = on_terminal([*launcher, BINARY, *SWEEP], columns)
    bars = re.findall(r"\[[# ]{20}\][^\r]*", written)
    assert bars and max(map(len, bars)) < columns
    assert columns < 100 or any(re.search(r"66%, \d+ \w+ left \| case 3/3: .*seed=3", bar) for bar in bars)
    left = [line.rpartition("\x1b[K")[2] for line in written.split("\r\n")]
    assert sum("passed" in line for line in left) == 3 and not any("%, " in line for line in left)


def test_a_log_gets_plain_lines(fftbench):
    for written in (fftbench(*SWEEP, ranks=2, expect=0).stderr, on_terminal([BINARY, *SWEEP], 100, "dumb")):
        assert "\x1b" not in written and len(re.findall(r"case [23]/3, about \d+ \w+ left", written)) == 2


@pytest.fixture(scope="module")
def options(module_fftbench):
    """Each command's options, as --help lists them."""
    listing = module_fftbench("--help", expect=0).stdout.partition("Subcommands:")[2].partition("\n\n")[0]
    commands = re.findall(r"^  ([a-z]+)", listing, re.MULTILINE)
    assert {"run", "transform", "info"} <= set(commands)
    helps = {command: module_fftbench(command, "--help").stdout for command in commands}
    return {name: re.findall(r"^  (--[a-z-]+)", text, re.MULTILINE) for name, text in helps.items()}


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
def test_the_man_page_has_every_option_of_every_command(fftbench, options):
    source = fftbench("--man-page", expect=0).stdout
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou"]
    page = subprocess.run(command, input=source, capture_output=True, text=True, check=True)
    assert page.stderr == "" and "inconclusive" in page.stdout
    sections = re.split(r"^   ([a-z]+)\n", page.stdout.partition("CONFIG KEYS")[0], flags=re.MULTILINE)
    found = [re.findall(r"^ {5,7}(--[a-z-]+)", text, re.MULTILINE) for text in sections[2::2]]
    assert dict(zip(sections[1::2], found, strict=True)) == options


def test_completion_offers_commands_options_and_values(fftbench, tmp_path, options):
    script = fftbench("--bash-completion", expect=0).stdout
    script += 'COMP_WORDS=(fftbench "$@"); COMP_CWORD=$#; _fftbench; printf "%s\\n" "${COMPREPLY[@]}"'
    (tmp_path / "my field.h5").touch()

    def offered(*words):
        done = subprocess.run(["bash", "-c", script, "bash", *words], cwd=tmp_path, capture_output=True)
        assert done.stderr == b""
        return set(done.stdout.decode().splitlines()) - {""}

    assert offered("") >= {*options, *options["run"]}
    for command, flags in options.items():
        assert offered(command, "--") == {*flags, "--help"}
    assert offered("tr") == {"transform"}
    assert offered("--set", "sh") == {"shape="}
    assert offered("info", "--require", "gpu,mp") == {"gpu,mpi", "gpu,mpi-p2p"}
    for words in (["transform"], ["--config"], ["plan", "--output", "="], ["--set", "input", "="]):
        assert offered(*words, "m") == {"my field.h5"}
    assert offered("tune", "--budget", "") == offered("--set", "seed", "=") == set()
