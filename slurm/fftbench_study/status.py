"""How a study stands. Ended jobs are judged by their result files, which outlast SLURM's memory of them."""

from __future__ import annotations

import json
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from . import scheduler
from .errors import Error
from .folder import Folder
from .study import Job, Study

STATES = ["passed", "unvalidated", "skipped", "inconclusive", "failed"]  # The gravest is last.
LONGEST_PAUSE_S = 30
MOST_UNANSWERED = 5


@dataclass(frozen=True)
class Outcome:
    state: str
    reason: str = ""


def wrong_ranks(found: object, ranks: int) -> Outcome:
    return Outcome("failed", f"its rank count is {found}, and the job's is {ranks}; check srun's --mpi")


def outcome(result_file: Path, ranks: int | None = None) -> Outcome:
    try:
        result = json.loads(result_file.read_bytes())
        cases = [Outcome(case["status"], str(case.get("reason", ""))) for case in result["cases"]]
    except FileNotFoundError:
        return Outcome("failed", "it left no result")
    except (OSError, ValueError, KeyError, TypeError):
        return Outcome("failed", f"{result_file.name} is damaged")
    for found in (case.get("ranks") for case in result["cases"]):
        if ranks and found != ranks:
            return wrong_ranks(found, ranks)
    for case in cases:
        if case.state not in STATES[:-1]:
            return Outcome("failed", case.reason)
    if not cases or not result.get("complete", True):
        return Outcome("failed", "it was stopped before its end, perhaps by the time limit")
    return max(cases, key=lambda case: STATES.index(case.state))


def acceptance_outcome(verdict_file: Path, ranks: int | None = None) -> Outcome:
    try:
        result = json.loads(verdict_file.read_bytes())
        if ranks and result["ranks"] != ranks:
            return wrong_ranks(result["ranks"], ranks)
        findings = [f"{each['reason']} {each['next']}" for each in result["findings"]]
        return Outcome(STATES[STATES.index(result["verdict"])], "\n      ".join(findings))
    except FileNotFoundError:
        return Outcome("inconclusive", "it left no result")
    except (OSError, ValueError, KeyError, TypeError):
        return Outcome("inconclusive", f"{verdict_file.name} is damaged")


def outcomes(job: Job, folder: Folder) -> list[Outcome]:
    ranks = folder.ranks(job.name)
    return [
        (acceptance_outcome if step.is_acceptance else outcome)(folder.result(step), ranks)
        for step in job.steps
    ]


def job_status(job: Job, folder: Folder, queue: dict[str, str]) -> tuple[str, list[str]]:
    """The job's state, and the lines that describe it."""
    job_id = folder.last_id(job.name)
    results = outcomes(job, folder)
    counts = Counter(each.state for each in results)
    details = []
    if not job_id or job_id in queue:
        state = queue.get(job_id, "not submitted")
        steps = f"{len(results) - counts['failed'] - counts['inconclusive']} of {len(results)} done"
    else:
        state = next((each for each in ("failed", "inconclusive") if counts[each]), "done")
        steps = ", ".join(f"{count} {name}" for name, count in counts.items())
        for step, each in zip(job.steps, results):
            if each.state in ("failed", "inconclusive", "skipped"):
                details.append(f"    {step.title} {each.state}: {each.reason}")
        if state != "done":
            log = folder.log(job.name)
            details.append(f"    log: {log}" if log.exists() else "    the job never started")
    return state, [f"{job.name:<10} {job.nodes:>5} {job_id:>10}  {state:<14} {steps}", *details]


def wait_for_jobs(folder: Folder) -> None:
    """Tells of each change. It asks ever more seldom, and bears with a controller that misses a few calls."""
    told, pause_s, unanswered = "", 0.5, 0
    while True:
        try:
            states, unanswered = folder.queued(scheduler.queue()), 0
        except Error:
            unanswered += 1
            if not told or unanswered > MOST_UNANSWERED:
                raise
        if not states:
            return
        line = ", ".join(f"{count} {state}" for state, count in Counter(states.values()).items())
        if line != told:
            print(f"{time.strftime('%H:%M:%S')} waiting for jobs: {line}", file=sys.stderr)
            told = line
        time.sleep(pause_s)
        pause_s = min(1.2 * pause_s, LONGEST_PAUSE_S)


def print_status(study: Study, folder: Folder, queue: dict[str, str]) -> int:
    """Returns the exit code."""
    print(f"{study.name} in {folder.path}")
    print(f"{'job':<10} {'nodes':>5} {'id':>10}  {'state':<14} steps")
    states = []
    for job in study.jobs:
        state, lines = job_status(job, folder, queue)
        states.append(state)
        print("\n".join(lines))

    report = folder.path / "report/report.html"
    if folder.last_id("report") in queue:
        print(f"Report: {queue[folder.last_id('report')]}")
    elif report.exists():
        print(f"Report: {report}")
    else:
        print("Report: not drawn" + (f"; see {folder.log('report')}" if folder.last_id("report") else ""))
    if "failed" in states or "not submitted" in states:
        return 1
    return 4 if "inconclusive" in states else 0
