"""A case's history over dates, with its steps, and the course of a burn-in."""

from __future__ import annotations

import math
import statistics
from dataclasses import dataclass
from datetime import datetime

from .cases import Case, Estimate, grouped, joined, total
from .figures import Figure, Line, LinePanel, Point, case_row, estimate_row, is_shared

LEAST_STEP = math.log(1.1)


@dataclass(frozen=True)
class Run:
    date: datetime
    case: Case

    @property
    def level(self) -> float:
        return math.log(total(self.case.times).value)


@dataclass(frozen=True)
class Step:
    date: datetime
    ratio: float  # The time from then on, over that before.
    changes: list[str]

    def __str__(self) -> str:
        way = f"{self.ratio - 1:.0%} slower" if self.ratio > 1 else f"{1 - self.ratio:.0%} faster"
        beside = "; ".join(self.changes) or "nothing that the results record changed"
        return f"{way} from {self.date:%Y-%m-%d}: {beside}"


def histories(cases: list[Case]) -> list[list[Run]]:
    """Of the cases that ran on more than one day, each from its oldest run."""
    runs = sorted((Run(c.date, c) for c in cases if c.date and c.good and c.times), key=lambda run: run.date)
    alike = grouped(runs, lambda run: run.case.request).values()
    return [history for history in alike if history[0].date.date() != history[-1].date.date()]


def changes(before: Case, after: Case) -> list[str]:
    old, new = before.circumstances, after.circumstances
    return [f"{key} {old[key]} → {new[key]}" for key in new if key in old and old[key] != new[key]]


def steps(history: list[Run]) -> list[Step]:
    """A step is beyond the noise between runs, and lasts. One run is enough only beside a change."""
    history = [run for run in history if not run.case.busy]
    if len(history) < 2:
        return []
    gaps = [abs(b.level - a.level) for a, b in zip(history, history[1:])]
    times = [total(run.case.times) for run in history]
    widths = [math.log(time.high / time.low) for time in times]
    least = max(LEAST_STEP, 3 * statistics.median_low(gaps) if len(gaps) > 3 else statistics.median(widths))
    found, start = [], 0
    for index in range(1, len(history)):
        before = statistics.median(run.level for run in history[start:index])
        after = [run.level - before for run in history[index : index + 3]]
        changed = changes(history[index - 1].case, history[index].case)
        lasts = min(after) > least or max(after) < -least
        if lasts and (changed or (len(after) > 1 and index - start > 1)):
            found.append(Step(history[index].date, math.exp(statistics.median(after)), changed))
            start = index
    return found


def label(case: Case) -> str:
    return f"{case.name}: {joined(case.kind, case.details, case.size, case.placement, *case.marks)}"


def history(cases: list[Case]) -> Figure:
    caption = "Intervals are the medians' 95% intervals. A numbered line marks a step that lasts."
    figure = Figure("history", "History", caption, "one case on two or more dates")
    for runs in histories(cases):
        marked = {step.date.timestamp(): str(step) for step in steps(runs)}
        points: dict[str, list[Point]] = {}
        for run in runs:
            x = run.date.timestamp()
            for direction, time in run.case.times.items():
                points.setdefault(direction, []).append(Point(x, time, is_shared([run.case])))
                row = {**case_row([run.case]), "date": run.date.isoformat(), "direction": direction}
                figure.rows.append({**row, **estimate_row("time_s", time), "step": marked.get(x, "")})
        ticks = {run.date.timestamp(): f"{run.date:%Y-%m-%d}" for run in runs}
        backend = runs[-1].case.asked_backend
        lines = [Line(backend, direction, each, backend.split()[0]) for direction, each in points.items()]
        figure.panels.append(
            LinePanel(label(runs[-1].case), "date", ticks, "time", "seconds", lines, True, marked)
        )
    return figure


def burn_in(cases: list[Case]) -> Figure:
    """Of failed cases too: it shows why they failed."""
    caption = "A point is the mean round of a short window. A numbered line marks the start of a slow spell."
    figure = Figure("burn-in", "Burn-in", caption, 'a case with "duration_s"')
    for case in (case for case in cases if len(case.burn_in) > 1):
        points = [
            Point(start_s, Estimate(time_s, time_s, time_s), is_shared([case]))
            for start_s, time_s in case.burn_in
        ]
        ticks = {start_s: f"{start_s:.{int(case.burn_in[-1][0] < 20)}f}" for start_s, _ in case.burn_in}
        events = {
            spell.start_s: f"{spell.factor:.1f}× slower until {spell.end_s:.1f} s, rank {spell.rank}"
            for spell in case.spells
            if not case.busy
        }
        lines = [Line(joined(case.strategy, "" if case.good else case.status), "round", points, case.backend)]
        figure.panels.append(
            LinePanel(label(case), "seconds from the start", ticks, "time", "seconds", lines, True, events)
        )
        figure.rows += [
            {**case_row([case]), "start_s": start, "round_s": time} for start, time in case.burn_in
        ]
    return figure
