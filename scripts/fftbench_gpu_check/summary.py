"""The summary: each step's outcome, and each measured time beside cuFFT's."""

from __future__ import annotations

import json
import statistics
from collections.abc import Sequence
from pathlib import Path

from .outcome import Json, Outcome, verdict_of

HEADLINES = {"passed": "Passed", "failed": "FAILED", "inconclusive": "Inconclusive"}


def measurements(outcomes: list[Outcome]) -> list[Json]:
    """One for each direction of each timed case that passed. Only a baseline that passed gives a speed-up."""
    rows = []
    for outcome in outcomes:
        for case in outcome.cases:
            if case["status"] != "passed" or outcome.name.startswith("verify"):
                continue
            config = case["config"]
            cufft: Json = next((each for each in case["baselines"] if each["name"] == "cufft"), {})
            for direction, timing in case["timing"].items():
                rows.append(
                    {
                        "step": outcome.name,
                        "shape": "x".join(map(str, config["shape"])),
                        **{key: config[key] for key in ("workload", "precision", "engine")},
                        "direction": direction,
                        "median_s": timing["median_s"],
                        "speedup": cufft["speedup"][direction] if cufft.get("status") == "passed" else None,
                        "note": "void: the machine was busy" if case.get("busy") else cufft.get("reason", ""),
                    }
                )
    return rows


def table(header: list[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [[" ".join(str(cell).split()).replace("|", "\\|") for cell in row] for row in [header, *rows]]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header) - 1)] + [3]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)


def speed_sections(rows: list[Json]) -> list[str]:
    keys = ["step", "shape", "workload", "precision", "engine", "direction"]
    lines = [
        [
            *(row[key] for key in keys),
            f"{1e3 * row['median_s']:.3f}",
            f"{row['speedup']:.2f}x" if row["speedup"] else "",
            row["note"],
        ]
        for row in rows
    ]
    sections = ["## Speed", table([*keys, "ms", "over cuFFT", "note"], lines)]
    means = []
    for step in dict.fromkeys(row["step"] for row in rows):
        if speedups := [row["speedup"] for row in rows if row["step"] == step and row["speedup"]]:
            figures = (min(speedups), statistics.geometric_mean(speedups), max(speedups))
            means.append([step, len(speedups), *(f"{figure:.2f}x" for figure in figures)])
    return sections + [table(["step", "speed-ups", "least", "geometric mean", "most"], means)] * bool(means)


def verdict(outcomes: list[Outcome]) -> str:
    states = [outcome.state for outcome in outcomes]
    counts = ", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states))
    return f"{HEADLINES[verdict_of(outcomes)]}: {counts}."


def write_summary(folder: Path, environment: Json, outcomes: list[Outcome]) -> str:
    """Writes summary.json and summary.md, and returns the latter's text."""
    rows = measurements(outcomes)
    steps = [{key: value for key, value in vars(each).items() if key != "cases"} for each in outcomes]
    document = {
        "verdict": verdict_of(outcomes),
        "passed": verdict_of(outcomes) == "passed",
        "environment": environment,
        "steps": steps,
        "measurements": rows,
    }
    (folder / "summary.json").write_text(json.dumps(document, indent=2) + "\n")

    keys = ("devices", "commit", "cuda", "cufft", "nccl", "mpi", "date")
    facts = {key: environment[key] for key in keys if key in environment}
    lines = [[each.name, each.state, f"{each.seconds:.0f}", each.detail] for each in outcomes]
    sections = [
        "# GPU check",
        verdict(outcomes),
        "\n".join(
            f"- {key}: {', '.join(fact) if isinstance(fact, list) else fact}" for key, fact in facts.items()
        ),
        "## Steps",
        table(["step", "outcome", "seconds", "detail"], lines),
        *(speed_sections(rows) if rows else []),
    ]
    text = "\n\n".join(filter(None, sections)) + "\n"
    (folder / "summary.md").write_text(text, encoding="utf-8")
    return text
