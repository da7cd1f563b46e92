"""The command line, and the course of a check."""

from __future__ import annotations

import argparse
import math
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from . import steps
from .outcome import Json, Outcome, carry_out, read_result, verdict_of
from .process import GRACE_S
from .steps import ROOT, Step
from .summary import write_summary

QUICK_S = 460
STEP_S = 1800
REPORT_S = 40
STOP_S = 2 * GRACE_S


class Check:
    def __init__(self, folder: Path, total_s: float, step_s: float) -> None:
        self.folder = folder
        self.step_s = step_s
        self.deadline = time.monotonic() + total_s
        self.report_s = min(REPORT_S, total_s / 8)
        self.environment: Json = {}
        self.outcomes: dict[str, Outcome] = {}

    def run(self, step: Step, later_s: float = 0, last: bool = False) -> Outcome:
        """Gives the step its floor, or more where the later steps' floors leave room. Updates the summary."""
        left_s = self.deadline - time.monotonic() - STOP_S - (0 if last else self.report_s)
        share = (step.floor_s + STOP_S) / (step.floor_s + STOP_S + later_s)
        limit_s = min(max(share * (left_s + STOP_S) - STOP_S, step.floor_s), self.step_s)
        print(f"{step.name}: ", end="", file=sys.stderr, flush=True)
        if left_s >= min(step.floor_s, self.step_s):
            outcome = carry_out(step, self.folder / "logs", limit_s, may_cut=limit_s < self.step_s)
        else:
            outcome = Outcome(step.name, "not run", detail=f"too little time was left; {step.advice}")
        print(f"{outcome.state} ({outcome.seconds:.0f} s)", file=sys.stderr)
        self.outcomes[step.name] = outcome
        self.summarize()
        return outcome

    def run_all(self, chosen: list[Step]) -> None:
        # Until a step has run, the summary must not look like a pass.
        self.outcomes.update({step.name: Outcome(step.name, "not run") for step in chosen})
        for index, step in enumerate(chosen):
            outcome = self.run(step, sum(later.floor_s + STOP_S for later in chosen[index + 1 :]))
            if step.name == "build-tests" and outcome.state != "passed":
                break  # Only tests follow.
        if results := [
            str(path)
            for path in (self.folder / "accept", self.folder / "results")
            if any(path.glob("*.json"))
        ]:
            plot = [str(ROOT / "scripts/plot"), *results, "--output", str(self.folder / "report")]
            self.run(Step("report", plot), last=True)

    def summarize(self) -> str:
        return write_summary(self.folder, self.environment, list(self.outcomes.values()))


class Refusal(Exception):
    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def require(outcome: Outcome, problem: str, folder: Path) -> None:
    if outcome.state != "passed":
        log = folder / "logs" / f"{outcome.name}.log"
        raise Refusal(f"{problem} ({outcome.state}: {outcome.detail}). See {log}", 3)


def check_machine(arguments: argparse.Namespace, folder: Path) -> int:
    build = Path(os.environ.get("FFTBENCH_BUILD_DIR") or ROOT / "build")
    total_s = arguments.time or (QUICK_S if arguments.quick else math.inf)
    check = Check(folder, total_s, arguments.step_time)
    if not arguments.no_build:
        build_outcome = check.run(steps.build_step())
        problem = (
            "the build failed" if build_outcome.state == "failed" else "run this again to finish the build"
        )
        require(build_outcome, problem, folder)
    info = steps.fftbench_step("info", 1, ["info"], folder / "info.json")
    require(check.run(info), "no GPU can be used", folder)
    found = read_result(info)
    check.environment = found["environment"]
    gpus = found["per_rank"][0]["gpu"]["visible"]

    tests = steps.test_steps(build, arguments.quick)
    everything = [
        steps.accept_step(folder, gpus),
        *steps.benchmark_steps(folder, arguments.quick, arguments.set),
        *steps.verify_steps(folder, gpus),
        *tests,
    ]
    chosen = [step for step in everything if arguments.only.search(step.name)]
    if not chosen:
        raise Refusal(f"--only matches none of {', '.join(step.name for step in everything)}", 2)
    if not arguments.no_build and (first_test := next((step for step in chosen if step in tests), None)):
        chosen.insert(chosen.index(first_test), steps.test_build_step())
    check.run_all(chosen)
    print(f"\n{check.summarize()}\nEverything is in {folder}")
    return {"passed": 0, "failed": 1, "inconclusive": 4}[verdict_of(check.outcomes.values())]


def seconds(text: str) -> float:
    if not float(text) > 0:
        raise ValueError(text)
    return float(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error:
        raise ValueError(text) from None


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Builds fftbench, and runs accept, its benchmarks and its tests on this machine's GPUs.",
        epilog="It exits 1 if a step fails or hangs, 3 without a GPU, and 4 if it can't tell.",
    )
    add = parser.add_argument
    add("--quick", action="store_true", help="end within 8 minutes, with as much of each step as fits")
    add("--output", type=Path, metavar="FOLDER", help="a new folder (default: results/gpu-check-DATE-TIME)")
    add("--only", type=pattern, default="", metavar="REGEX", help="run only the steps whose names match")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a config key for the benchmarks")
    add("--time", type=seconds, metavar="SECONDS", help="share this much time among the steps")
    add("--step-time", type=seconds, default=STEP_S, metavar="SECONDS", help="when a step counts as hung")
    add("--no-build", action="store_true", help="use the build as it is")
    return parser


def main(argv: list[str]) -> int:
    parser = make_parser()
    arguments = parser.parse_args(argv)
    folder = (arguments.output or Path("results") / time.strftime("gpu-check-%Y%m%d-%H%M%S")).resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{folder} is in use; choose another --output")
    # So that the step under way is stopped too.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    os.environ["PYTEST_ADDOPTS"] = "-vv"  # A line for each test shows how far they got.
    try:
        for name in ("logs", "results", "verify"):
            (folder / name).mkdir(parents=True)
        return check_machine(arguments, folder)
    except (Refusal, OSError, subprocess.CalledProcessError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return error.exit_code if isinstance(error, Refusal) else 3
