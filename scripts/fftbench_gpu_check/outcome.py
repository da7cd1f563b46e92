"""Runs one step, and judges it by its exit code, its result and its log."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fftbench_plot.journal import read_document

from . import process
from .steps import Step

Json = dict[str, Any]

HANG_S = 90  # No start, and no case, is silent for this long.
VERDICT_OF_STATE = {
    **dict.fromkeys(("passed", "cut short"), "passed"),
    **dict.fromkeys(("inconclusive", "out of time", "skipped", "not run"), "inconclusive"),
    **dict.fromkeys(("failed", "timed out"), "failed"),
}


@dataclass
class Outcome:
    name: str
    state: str
    seconds: float = 0
    detail: str = ""
    cases: list[Json] = field(default_factory=list)


def verdict_of(outcomes: Iterable[Outcome]) -> str:
    verdicts = {VERDICT_OF_STATE[outcome.state] for outcome in outcomes}
    return next((each for each in ("failed", "inconclusive") if each in verdicts), "passed")


def read_result(step: Step) -> Json:
    try:
        return dict(read_document(step.result)) if step.result else {}
    except (OSError, ValueError):
        return {}


def telling_line(log: str) -> str:
    """The first error, or else the last line."""
    lines = (
        re.findall(r"^.*(?:error:|FAILED|skipped: |\*\*\*Skipped).*", log, re.MULTILINE)
        or log.splitlines()[-1:]
    )
    return lines[0].strip() if lines else ""


def passed_count(log: str, cases: list[Json]) -> tuple[int, str]:
    if cases:
        passed = sum(case["status"] == "passed" for case in cases)
        return passed, f"{passed} of {len(cases)} cases passed"
    passed = len(re.findall(r"\[ +OK \]| PASSED +\[", log))  # By GoogleTest, and by pytest.
    return passed, f"{passed} tests passed" if passed else ""


def carry_out(step: Step, logs: Path, limit_s: float, may_cut: bool) -> Outcome:
    """With `may_cut`, the limit is a share of the time, and a step that reaches it need not have hung."""
    path = logs / f"{step.name}.log"
    signs = [step.result.parent] if step.result else []
    signs += [Path(f"{step.result}.fftbench-journal")] if step.result else []
    start = time.monotonic()
    code, silent_s = process.run(step.command_within(limit_s), path, limit_s, signs)
    log = path.read_text(errors="replace")
    result = read_result(step)
    cases = result.get("cases", [])
    findings = [
        f"{each['reason']} {each['next']}"
        for each in result.get("findings", [])
        if each["verdict"] == result["verdict"]
    ]
    passed, detail = passed_count(log, cases)

    def ended(state: str, *more: str) -> Outcome:
        text = "; ".join(part for part in (detail, *more) if part)
        return Outcome(step.name, state, time.monotonic() - start, text, cases)

    if wrong := [case for case in cases if case["status"] in ("failed", "error")]:
        return ended("failed", wrong[0]["reason"])
    if result.get("verdict") == "failed":
        return ended("failed", findings[0])
    if re.search(r"\[ +FAILED +\]| FAILED +\[", log):
        return ended("failed", telling_line(log))
    if code is None:
        if not may_cut or silent_s >= HANG_S:
            return ended("timed out", f"silent for the last {silent_s:.0f} s")
        if passed > 0 and silent_s < limit_s / 2:
            return ended("cut short")
        return ended("out of time", f"too soon to tell a hang; {step.advice}")
    if code == 4:
        return ended("inconclusive", *findings[:1])
    if code != 0:
        return ended("failed", f"exit code {code}", telling_line(log))
    if "***Skipped" in log:
        return ended("skipped", telling_line(log))
    return ended("passed", *sorted({case["reason"] for case in cases if case["status"] != "passed"})[:1])
