"""The tables: every case, those that are not drawn, and CSV files."""

from __future__ import annotations

import csv
from pathlib import Path

from .cases import GOOD, Case, joined
from .figures import Row, case_row, estimate_row
from .suites import Check
from .text import for_spreadsheet, quantity
from .verdicts import judged, verdict_of


def description(case: Case) -> str:
    return joined(case.problem, case.size, case.placement, case.strategy)


def case_rows(cases: list[Case]) -> list[Row]:
    """A row for each direction of a good case, and one without figures for any other case."""
    rows = []
    for case in cases:
        row = {**case_row([case]), "status": case.status, "reason": case.reason, "file": case.source}
        del row["runs"]
        if not case.good or not case.times:
            rows.append(row)
            continue
        errors = {f"{check}_rel_l2": error for check, error in case.errors.items()}
        for direction, time in case.times.items():
            rows.append({**row, "direction": direction, **estimate_row("time_s", time), **errors})
    return rows


def left_out(cases: list[Case]) -> list[Row]:
    """The cases and baselines that no figure shows as a measurement."""
    rows: list[Row] = []
    for case in cases:
        faults = [("", case.status, case.reason or "it had a planted fault" * case.planted_fault)] * (
            not case.good
        )
        faults += [(f"baseline {b.name}", b.status, b.reason) for b in case.baselines if b.status not in GOOD]
        for part, status, reason in faults:
            what = joined(part, description(case))
            status = judged(status, "failed" if verdict_of(status) == "failed" else "skipped")
            rows.append(
                {"status": status, "name": case.name, "case": what, "reason": reason, "file": case.source}
            )
    return rows


def failed_checks(checks: list[Check]) -> list[Row]:
    return left_out([check.case for check in checks if check.case.status not in GOOD])


def summary_row(case: Case) -> Row:
    times = {
        way: quantity(time.value, "seconds") + (" (void)" if case.busy else " (unreliable)" * time.unreliable)
        for way, time in case.times.items()
        if case.good
    }
    return {
        "status": judged(case.status, verdict_of(case.status)),
        "name": case.name,
        "problem": case.problem,
        "shape": case.size,
        "ranks": case.ranks,
        "nodes": case.nodes,
        "grid and backend": joined(case.strategy, "shared core or GPU" * case.shared),
        "forward or apply": times.get("forward") or times.get("apply", ""),
        "inverse": times.get("inverse", ""),
        "error": f"{case.errors['forward']:.1e}" if case.good and "forward" in case.errors else "",
        "file": Path(case.source).name,
    }


def write_csv(path: Path, rows: list[Row]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
        writer.writeheader()
        for row in rows:
            writer.writerow({key: for_spreadsheet(v) if isinstance(v, str) else v for key, v in row.items()})
