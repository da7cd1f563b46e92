"""Time and error against the size of the field."""

from __future__ import annotations

from .cases import Case, Estimate, grouped, identity, joined, pooled, pooled_times
from .figures import (
    INTERVALS,
    SERIES_PER_PANEL,
    Figure,
    Line,
    LinePanel,
    Point,
    case_row,
    estimate_row,
    is_shared,
    pieces,
)


def size_ticks(cases: list[Case]) -> dict[float, str]:
    def short(case: Case) -> str:
        cube = len(case.shape) == 3 and len(set(case.shape)) == 1
        return f"{case.batch} of " * (case.batch > 1) + (f"{case.shape[0]}³" if cube else case.size)

    return {case.points: short(case) for case in reversed(cases)}


def add_panel(figure: Figure, panel: LinePanel) -> None:
    """One size says nothing of growth. Its numbers are in the CSV all the same."""
    if len({point.x for line in panel.lines for point in line.points}) > 1:
        figure.panels.append(panel)


def time_lines(series: str, cases: list[Case], figure: Figure) -> list[Line]:
    points: dict[str, list[Point]] = {}
    for repeats in grouped(cases, identity).values():
        for direction, time in pooled_times(repeats).items():
            points.setdefault(direction, []).append(Point(repeats[0].points, time, is_shared(repeats)))
            figure.rows.append({**case_row(repeats), "direction": direction, **estimate_row("time_s", time)})
    return [Line(series, direction, line, cases[0].backend) for direction, line in points.items()]


def time_against_size(cases: list[Case]) -> Figure:
    figure = Figure("time-vs-size", "Time against size", INTERVALS, "two or more sizes on one rank count")
    timed = sorted((c for c in cases if c.good and c.times), key=lambda c: (c.problem, c.ranks, c.nodes))
    for title, alike in grouped(timed, lambda case: joined(case.problem, case.placement)).items():
        for some in pieces(list(grouped(alike, lambda case: case.strategy).items()), SERIES_PER_PANEL):
            lines = [line for series, members in some for line in time_lines(series, members, figure)]
            add_panel(figure, LinePanel(title, "shape", size_ticks(alike), "time", "seconds", lines))
    return figure


def error_lines(series: str, cases: list[Case], figure: Figure) -> list[Line]:
    points: dict[str, list[Point]] = {}
    for size, alike in grouped(cases, lambda case: case.points).items():
        for check in ("forward", "roundtrip"):
            errors = [case.errors[check] for case in alike if case.errors.get(check)]
            if errors:
                spread = pooled([Estimate(error, error, error) for error in errors])
                points.setdefault(check, []).append(Point(size, spread))
        if tolerance := min((case.tolerance for case in alike if case.tolerance), default=0):
            points.setdefault("tolerance", []).append(Point(size, Estimate(tolerance, tolerance, tolerance)))
    for case in cases:
        for check, error in case.errors.items():
            figure.rows.append(
                {**case_row([case]), "check": check, "rel_l2": error, "tolerance": case.tolerance}
            )
    return [Line(series, style, line, cases[0].engine) for style, line in points.items()]


def error_against_size(cases: list[Case]) -> Figure:
    caption = "Intervals span the cases of one size. Exact results, whose error is zero, are not drawn."
    figure = Figure("error-vs-size", "Error against size", caption, "two or more sizes with a rounding error")
    inexact = sorted((c for c in cases if c.good and any(c.errors.values())), key=lambda case: case.points)
    for title, alike in sorted(grouped(inexact, lambda case: f"{case.kind} {case.device}").items()):
        by_series = grouped(alike, lambda case: joined(case.engine, *case.marks))
        for some in pieces(list(by_series.items()), SERIES_PER_PANEL):
            lines = [line for series, members in some for line in error_lines(series, members, figure)]
            add_panel(
                figure, LinePanel(title, "shape", size_ticks(alike), "relative L2 error", "error", lines)
            )
    return figure
