"""What the times say beside the verdict: the best settings, the scaling, and what is worth a look."""

from __future__ import annotations

import math
from collections.abc import Iterator

from . import over_time, scaling
from .best import Best, best_of_cases
from .cases import Case, counted, grouped, total
from .findings import case_label, own_cases
from .rankings import best_of_search
from .results import Results
from .text import quantity, sentence

POOR_EFFICIENCY = 0.5


def current(cases: list[Case]) -> list[Case]:
    """Those whose times count. Of a history, only its latest run tells how things stand."""
    earlier = {id(run.case) for history in over_time.histories(cases) for run in history[:-1]}
    return [case for case in cases if case.good and case.times and not case.busy and id(case) not in earlier]


def weak_efficiencies(cases: list[Case]) -> Iterator[tuple[float, str]]:
    """Of each series on its most ranks, with a sentence that says so."""
    for title, series, chain in scaling.weak_chains(current(cases)):
        base, last = chain[0], chain[-1]
        if last is not base:
            share = (
                total(base.times).value / total(last.times).value * last.work_per_rank / base.work_per_rank
            )
            way = f"from {base.case.placement} to {last.case.placement}"
            yield share, f"{title}, {series}: weak scaling has {share:.0%} efficiency {way}."


def scaling_remarks(cases: list[Case]) -> Iterator[str]:
    """More ranks pay while the speed grows as the root of their count: 1.41 times for twice as many."""
    yield from (text for share, text in weak_efficiencies(cases) if share >= POOR_EFFICIENCY)
    for title, series, chain in scaling.strong_chains(current(cases)):
        for before, after in zip(chain, chain[1:]):
            speed = total(before.times).value / total(after.times).value
            if speed < math.sqrt(after.case.ranks / before.case.ranks):
                gain = f"{counted(after.case.ranks, 'rank')} have {quantity(speed, 'ratio')} that speed"
                yield f"{title}, {series}: scaling stops paying after {before.case.placement}; {gain}."
                break
        else:
            if len(chain) > 1:
                speed = total(chain[0].times).value / total(chain[-1].times).value
                gain = f"{quantity(speed, 'ratio')} the speed of {chain[0].case.placement}"
                yield f"{title}, {series}: scaling still pays at {chain[-1].case.placement}, with {gain}."


def timing_doubts(case: Case) -> Iterator[str]:
    if any(time.unreliable for time in case.times.values()):
        yield "its median is unreliable, since the samples scatter so widely"
    for baseline in (each for each in case.baselines if each.times and not each.name.startswith("raw")):
        if total(baseline.times).high < total(case.times).low:
            yield f"the baseline {baseline.name} is faster"


def doubts(results: Results) -> Iterator[str]:
    """What is worth a look, but is no fault of the machine's by itself."""
    yield from (text for share, text in weak_efficiencies(results.cases) if share < POOR_EFFICIENCY)
    for history in over_time.histories(results.cases):
        yield from (f"{over_time.label(history[-1].case)}: {step}." for step in over_time.steps(history))
    warnings = [each for job in results.acceptances for each in job.warnings]
    warnings += [each for info in results.infos for each in info.warnings]
    yield from (sentence(each[:1].upper() + each[1:]) for each in dict.fromkeys(warnings))
    timed = [case for case in results.cases if case.good and case.times and not case.busy]
    for label, repeats in grouped(timed, case_label).items():
        if found := dict.fromkeys(each for case in repeats for each in timing_doubts(case)):
            yield f"{label}: {'; '.join(found)}."
    if shared := sum(case.shared for case in results.cases if case.good):
        yield f"In {counted(shared, 'case')}, ranks shared a core or a GPU. A cluster will differ."
    if staged := sum(case.staged for case in results.cases if case.good):
        yield f"In {counted(staged, 'case')}, messages passed through the host, not from GPU to GPU."


def best_settings(results: Results) -> list[Best]:
    """None comes from a busy machine."""
    bests = [best for job in results.acceptances if not job.busy for best in job.best]
    for search in results.searches:
        if search.winner and not results.is_void(search) and not results.acceptance_of(search.source):
            bests.append(best_of_search(search, search.winner))
    return bests + list(best_of_cases(current(own_cases(results))))
