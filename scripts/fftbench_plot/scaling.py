"""Strong and weak scaling. Both set each run's N log N per rank per second against the base run's."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .cases import Case, Estimate, counted, grouped, identity, joined, pooled_times, total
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

# Weak scaling by cubes can't keep the points per rank exactly: 256³, 320³ and 400³ on 1, 2 and 4 ranks.
WEAK_SLACK = math.log(1.15)
CAPTION = f"Where several grids ran on one rank count, the fastest is drawn. {INTERVALS}"


@dataclass(frozen=True)
class Run:
    repeats: list[Case]
    times: dict[str, Estimate]

    @property
    def case(self) -> Case:
        return self.repeats[0]

    @property
    def load(self) -> float:
        return self.case.points / self.case.ranks

    @property
    def work_per_rank(self) -> float:
        return self.case.work / self.case.ranks


def fastest_runs(cases: list[Case]) -> list[Run]:
    """One for each shape and rank count, the fewest ranks first."""
    runs = [Run(repeats, pooled_times(repeats)) for repeats in grouped(cases, identity).values()]
    rivals = grouped(runs, lambda run: (run.case.shape, run.case.ranks)).values()
    best = [min(each, key=lambda run: total(run.times).value) for each in rivals]
    return sorted(best, key=lambda run: run.case.ranks)


def series_runs(cases: list[Case]) -> dict[tuple[str, str], list[Run]]:
    """By problem and series. "auto" is one series, whatever it chose on each rank count."""
    timed = [case for case in cases if case.good and case.times]
    groups = grouped(timed, lambda case: (case.problem, joined(case.asked_backend, case.variant)))
    return {key: fastest_runs(members) for key, members in groups.items()}


def equal_loads(runs: list[Run]) -> list[list[Run]]:
    """Each run, from the fewest ranks up, leads those on more ranks with about its points per rank."""
    chains = []
    while runs:
        base, *runs = runs
        distance = {id(run): abs(math.log(run.load / base.load)) for run in runs}
        near = [
            run
            for run in runs
            if distance[id(run)] <= WEAK_SLACK
            and run.case.ranks > base.case.ranks
            and run.case.points > base.case.points
        ]
        rivals = grouped(near, lambda run: run.case.ranks).values()
        followers = [min(each, key=lambda run: distance[id(run)]) for each in rivals]
        chains.append([base, *followers])
        runs = [run for run in runs if all(run is not follower for follower in followers)]
    return chains


def chain_lines(series: str, chain: list[Run], figure: Figure) -> tuple[list[Line], list[Line]]:
    """The lines of time, and of efficiency."""
    base = chain[0].case
    threads = f" of {base.threads} threads" if base.threads > 1 else ""
    label = f"{series} (base: {base.size} on {counted(base.ranks, 'rank')}{threads})"
    family = base.asked_backend.split()[0]
    times, efficiencies = [], []
    for direction, base_time in chain[0].times.items():
        measured, ideal, efficiency = [], [], []
        for run in (run for run in chain if direction in run.times):
            case, time, shared = run.case, run.times[direction], is_shared(run.repeats)
            ideal_time = base_time.scaled(run.work_per_rank / chain[0].work_per_rank)
            ratio = Estimate(1, 1, 1) if case is base else ideal_time.over(time)
            measured.append(Point(case.ranks, time, shared))
            ideal.append(Point(case.ranks, ideal_time))
            efficiency.append(Point(case.ranks, ratio, shared))
            figure.rows.append(
                {
                    **case_row(run.repeats),
                    "series": series,
                    "direction": direction,
                    **estimate_row("time_s", time),
                    "ideal_s": ideal_time.value,
                    **estimate_row("efficiency", ratio),
                    "base_shape": base.size,
                    "base_ranks": base.ranks,
                    "base_files": "; ".join(each.source for each in chain[0].repeats),
                }
            )
        times.append(Line(label, direction, measured, family))
        if direction != "inverse":
            times.append(Line(label, "ideal", ideal, family))
        efficiencies.append(Line(label, direction, efficiency, family))
    return times, efficiencies


def add_panels(figure: Figure, chains: list[tuple[str, str, list[Run]]]) -> Figure:
    """Each chain comes with its panel's title and its series."""
    for title, alike in grouped((each for each in chains if len(each[2]) > 1), lambda each: each[0]).items():
        for some in pieces(alike, SERIES_PER_PANEL):
            ticks = {float(run.case.ranks): str(run.case.ranks) for _, _, chain in some for run in chain}
            lines = [chain_lines(series, chain, figure) for _, series, chain in some]
            times = [line for each, _ in lines for line in each]
            efficiencies = [line for _, each in lines for line in each]
            figure.panels.append(LinePanel(title, "ranks", ticks, "time", "seconds", times))
            figure.panels.append(LinePanel(title, "ranks", ticks, "efficiency", "percent", efficiencies))
    return figure


def strong_chains(cases: list[Case]) -> list[tuple[str, str, list[Run]]]:
    chains = [
        (joined(problem, size), series, chain)
        for (problem, series), runs in series_runs(cases).items()
        for size, chain in grouped(runs, lambda run: run.case.size).items()
    ]
    return sorted(chains, key=lambda each: (each[2][0].case.problem, each[2][0].case.points))


def strong_scaling(cases: list[Case]) -> Figure:
    needs = "one shape on two or more rank counts"
    return add_panels(Figure("strong-scaling", "Strong scaling", CAPTION, needs), strong_chains(cases))


def weak_chains(cases: list[Case]) -> list[tuple[str, str, list[Run]]]:
    return [
        (joined(problem, f"{chain[0].load:,.0f} points per rank"), series, chain)
        for (problem, series), runs in series_runs(cases).items()
        for chain in equal_loads(runs)
    ]


def weak_scaling(cases: list[Case]) -> Figure:
    caption = f"The ideal time grows with N log N per rank. {CAPTION}"
    needs = "two or more rank counts with the same points per rank, within 15%"
    return add_panels(Figure("weak-scaling", "Weak scaling", caption, needs), weak_chains(cases))
