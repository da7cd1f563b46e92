"""What `fftbench verify` wrote, and its pass matrix. Its cases are checks: their times mean nothing."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .case_reader import read_case
from .cases import Case, grouped
from .fields import Json
from .figures import Row
from .verdicts import gravest, judged, verdict_of

GROUPS = ("transforms", "options", "workloads", "large", "random", "faults")
TIMED_FIELDS = ("timing", "phases", "limit", "disturbance", "slow_ranks", "lagging_rank")


@dataclass(frozen=True)
class Check:
    group: str  # In "faults", a case passes if its planted fault was caught.
    case: Case


def group_by_name(case: Json, number: int) -> str:
    """Release 1.0 wrote no group, but numbered and labelled each case, as in verify-12-r2c."""
    config = case.get("requested") or {}
    match = re.fullmatch(rf".*-{number}-([a-z0-9-]+)", str(config.get("name")), re.DOTALL)
    if not match or (number == 1 and match[1] != "r2c"):
        return ""
    labels = {
        "r2c": "transforms",
        "c2c": "transforms",
        "large": "large",
        "random": "random",
        "planted": "faults",
    }
    return labels.get(match[1].split("-")[0], "options" if config.get("workload") == "fft" else "workloads")


def groups_of(cases: list[Json]) -> list[str]:
    """Empty unless these are the cases of a suite."""
    groups = [str(case.get("group") or group_by_name(case, number)) for number, case in enumerate(cases, 1)]
    return groups if all(groups) else []


def read_check(case: Json, group: str, source: Path, environment: Json) -> Check:
    unread = TIMED_FIELDS + ("validation",) * (group == "faults")
    return Check(group, read_case({k: v for k, v in case.items() if k not in unread}, source, environment))


def row_names(case: Case) -> tuple[str, ...]:
    engine = case.requested.get("engine")
    asked = str(case.requested.get("device")), case.asked_backend
    return case.placement, *asked, "mixed" if isinstance(engine, list) else str(engine)


def score(checks: list[Check]) -> str:
    statuses = [check.case.status for check in checks]
    verdict = gravest(map(verdict_of, statuses))
    text = f"{statuses.count('passed')} of {len(statuses)}" + f", {verdict}" * (verdict != "passed")
    return judged(text, verdict) if checks else ""


def share_of_tolerance(checks: list[Check]) -> str:
    cases = [check.case for check in checks if check.case.tolerance]
    shares = [error / case.tolerance for case in cases for error in case.errors.values()]
    return f"{max(shares):.2f}" if shares else ""


def pass_matrix(checks: list[Check]) -> list[Row]:
    groups = dict.fromkeys([*GROUPS, *(check.group for check in checks)])
    rows = grouped(checks, lambda check: (check.case.ranks, row_names(check.case)))
    return [
        {
            **dict(zip(("ran on", "device", "backend", "engine"), names)),
            **{group: score([check for check in alike if check.group == group]) for group in groups},
            "error / tolerance": share_of_tolerance(alike),
        }
        for (_, names), alike in sorted(rows.items(), key=lambda each: each[0])
    ]
