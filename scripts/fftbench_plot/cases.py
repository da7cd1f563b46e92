"""One case of a result file, reduced to what the figures need."""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

Activity = Literal["compute", "exchange", "compute and exchange", "wait"]

DIRECTIONS = ("forward", "inverse", "apply")
GOOD = ("passed", "unvalidated", "inconclusive")  # The last was timed, but couldn't be held to its `expect`.


@dataclass(frozen=True)
class Estimate:
    """A median and its interval."""

    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> Estimate:
        return Estimate(self.value * factor, self.low * factor, self.high * factor)

    def over(self, other: Estimate) -> Estimate:
        return Estimate(self.value / other.value, self.low / other.high, self.high / other.low)

    @property
    def unreliable(self) -> bool:
        """By the rule of fftbench's own table."""
        return max(self.high - self.value, self.value - self.low) >= self.value / 2


@dataclass(frozen=True)
class Phase:
    name: str
    direction: str
    median_s: float
    activity: Activity


@dataclass(frozen=True)
class Baseline:
    name: str
    status: str
    reason: str
    times: dict[str, Estimate]
    idle_ranks: int = 0
    library: str = ""


@dataclass(frozen=True)
class Spell:
    start_s: float
    end_s: float
    factor: float
    rank: int


@dataclass(frozen=True)
class Case:
    source: str
    name: str
    status: str
    reason: str
    kind: str  # Workload, transform and precision.
    details: str  # The rest of what was computed, but for the shape.
    device: str  # Empty if the case never came as far as choosing one.
    shape: tuple[int, ...]
    batch: int
    transform_points: int  # In one transform: the product of the extents along its axes.
    ranks: int
    nodes: int
    threads: int
    grid: str
    backend: str
    asked_backend: str
    engine: str
    settings: tuple[str, ...]  # The other choices that can change its speed.
    marks: tuple[str, ...]  # What a reader must be told wherever the case appears.
    hardware: str
    software: tuple[str, ...]
    shared: bool  # Ranks shared a core or a GPU.
    planted_fault: bool
    config: dict[str, Any]  # With every auto resolved.
    requested: dict[str, Any]
    advice: str  # What to do about an inconclusive one.
    request: str  # The same for the cases that asked for the same, on any date and machine.
    date: datetime | None
    circumstances: dict[str, str]  # What may change between dates: the environment, and what auto chose.
    times: dict[str, Estimate] = field(default_factory=dict)
    phases: tuple[Phase, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    limit: Estimate | None = None
    errors: dict[str, float] = field(default_factory=dict)  # Relative L2, of forward and roundtrip.
    tolerance: float = 0
    in_cache: bool = False
    staged: bool = False
    disturbance: float = 0  # The share of the time in which a rank waited for its core.
    busy: bool = False  # Its times are void.
    slow_ranks: tuple[str, ...] = ()  # Each with its host.
    burn_in: tuple[tuple[float, float], ...] = ()  # Each window's start, and its time for a round.
    spells: tuple[Spell, ...] = ()

    @property
    def good(self) -> bool:
        return self.status in GOOD and not self.planted_fault

    @property
    def problem(self) -> str:
        return joined(f"{self.kind} {self.device}".strip(), self.details)

    @property
    def points(self) -> int:
        return self.batch * math.prod(self.shape)

    @property
    def work(self) -> float:
        """N log N, or N for a workload that transforms nothing."""
        return self.points * max(math.log2(self.transform_points), 1)

    @property
    def size(self) -> str:
        return "×".join(map(str, self.shape))

    @property
    def variant(self) -> str:
        return joined(*self.settings, *self.marks)

    @property
    def strategy(self) -> str:
        return joined(f"{self.grid} {self.backend}", self.variant)

    @property
    def placement(self) -> str:
        return placement(self.ranks, self.nodes)


def joined(*parts: str) -> str:
    return ", ".join(part for part in parts if part)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)


def placement(ranks: int, nodes: int) -> str:
    return counted(ranks, "rank") + f" on {nodes} nodes" * (nodes > 1)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def pooled(estimates: list[Estimate]) -> Estimate:
    """Of repeated runs: the median of their medians, in an interval that holds all of theirs."""
    return Estimate(
        statistics.median(each.value for each in estimates),
        min(each.low for each in estimates),
        max(each.high for each in estimates),
    )


def total(times: dict[str, Estimate]) -> Estimate:
    each = times.values()
    return Estimate(sum(t.value for t in each), sum(t.low for t in each), sum(t.high for t in each))


def pooled_times(repeats: list[Case]) -> dict[str, Estimate]:
    found = {way: [case.times[way] for case in repeats if way in case.times] for way in DIRECTIONS}
    return {direction: pooled(times) for direction, times in found.items() if times}


def identity(case: Case) -> Hashable:
    """Cases with the same identity are repeats of each other."""
    return case.problem, case.shape, case.ranks, case.nodes, case.strategy


def common_settings(cases: list[Case]) -> list[str]:
    return [each for case in cases[:1] for each in case.settings if all(each in c.settings for c in cases)]


def told_apart(cases: list[Case]) -> list[Case]:
    """Labels each case with what sets it apart, so that unlike cases are never pooled as repeats."""
    common = common_settings(cases)
    good = [case for case in cases if case.good]
    by_device = grouped(good, lambda case: case.device)
    mixed = {device for device, alike in by_device.items() if len({each.hardware for each in alike}) > 1}
    versions = Counter(version for case in good for version in case.software)
    cases = [
        replace(
            case,
            device=f"on {case.hardware}" if case.device in mixed else case.device,
            settings=(
                *(each for each in case.settings if each not in common),
                *(each for each in case.software if 0 < versions[each] < len(good)),
            ),
        )
        for case in cases
    ]
    names = [{case.name for case in alike if case.good} for alike in grouped(cases, identity).values()]
    clashing = {name for alike in names if len(alike) > 1 for name in alike}
    cases = [replace(c, settings=(*c.settings, c.name)) if c.name in clashing else c for c in cases]
    return sorted(cases, key=lambda c: (c.problem, c.points, c.shape, c.ranks, c.nodes, c.strategy))
