"""What is run, and in which order."""

from __future__ import annotations

import json
import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BACKENDS = ("nccl", "mpi", "mpi-p2p", "peer")
ACCEPT_S = 600
SANITIZERS = r"^gpu\.(memcheck|racecheck|synccheck)$"

# Without it mpirun gives each rank one core, for its kernels' compiler and its reference.
UNBOUND = "export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none"


@dataclass(frozen=True)
class Step:
    name: str
    command: list[str]
    floor_s: float = (
        1  # With less it isn't started: NCCL's start and the first kernels' compiling come first.
    )
    result: Path | None = None  # The result JSON that it writes.

    @property
    def advice(self) -> str:
        return f"run it alone with --only '^{self.name}$'"

    def command_within(self, limit_s: float) -> list[str]:
        """accept keeps to a budget, and is told of one that leaves time to start and to overrun."""
        return self.command + [f"--budget={min(0.8 * limit_s, ACCEPT_S):.3g}"] * (self.name == "accept")


def with_setup(commands: str, *arguments: str) -> list[str]:
    """Shell commands that may use the functions and variables of setup.sh."""
    setup = str(ROOT / "scripts/lib/setup.sh")
    return ["bash", "-euc", f'source "$1"; shift; {commands}', "gpu-check", setup, *arguments]


def build_step() -> Step:
    """The program alone, so that a machine without a GPU is told so before the tests are built."""
    install = "need_build_tools; need_test_tools; install_missing || true"
    build = 'configure "$build" -DFFTBENCH_TESTS=ON; compile "$build" fftbench'
    return Step("build", with_setup(f"{install}; {build}"))


def test_build_step() -> Step:
    return Step("build-tests", with_setup('compile "$build" gpu_device_tests libfftbench'), 40)


def fftbench_step(name: str, ranks: int, arguments: list[str], result: Path, floor_s: float = 1) -> Step:
    words = [str(ranks), *arguments, "--require", "gpu", "--output", str(result)]
    return Step(name, with_setup(f'{UNBOUND}; launch "$build" "$@"', *words), floor_s, result)


def test_steps(build: Path, quick: bool) -> list[Step]:
    """One for each of ctest's GPU tests, so that a hang in one leaves time for the others."""
    ctest = ["ctest", "--test-dir", str(build)]
    listing = subprocess.check_output([*ctest, "--label-regex", "^gpu$", "--show-only=json-v1"])
    # In a build without tests the one that stands for them fails, so that their lack isn't taken for a pass.
    names = [test["name"] for test in json.loads(listing)["tests"]] or ["gpu.device"]
    return [
        Step(f"test-{name}", [*ctest, "--verbose", "--no-tests=error", "-R", f"^{re.escape(name)}$"], 20)
        for name in names
        if not (quick and re.match(SANITIZERS, name))
    ]


def accept_step(folder: Path, gpus: int) -> Step:
    output = folder / "accept"
    step = fftbench_step("accept", gpus, ["accept", "--set", "device=gpu"], output, 100)
    return replace(step, result=output / "accept.json")


def verify_steps(folder: Path, gpus: int) -> list[Step]:
    """Pencils need 4 ranks. Where accept has fewer, each backend gets a job whose ranks share the GPUs."""

    def step(backend: str) -> Step:
        arguments = ["verify", "--set", "device=gpu", "--set", f"backend={backend}"]
        return fftbench_step(f"verify-{backend}", 4, arguments, folder / "verify" / f"{backend}.json", 25)

    return [step(backend) for backend in BACKENDS if gpus < 4]


def benchmark_steps(folder: Path, quick: bool, settings: list[str]) -> list[Step]:
    def step(name: str, floor_s: float) -> Step:
        brief = ["validate=distributed", "iterations=10"] if quick else []
        flags = [word for setting in (f"name={name}", *brief, *settings) for word in ("--set", setting)]
        arguments = ["--config", str(ROOT / "configs/benchmarks" / f"{name}.json"), *flags]
        return fftbench_step(name, 1, arguments, folder / "results" / f"{name}.json", floor_s)

    floors_s = {"gpu-speed": 40, "gpu-convolve-lines": 20}
    others = sorted({path.stem for path in (ROOT / "configs/benchmarks").glob("gpu-*.json")} - set(floors_s))
    return [step(*each) for each in (floors_s | dict.fromkeys([] if quick else others, 20)).items()]
