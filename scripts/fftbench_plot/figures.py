"""Figures as plain data. The analyses make them without matplotlib, and draw.py only draws them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar, Union

from .cases import Activity, Case, Estimate

Item = TypeVar("Item")
Row = dict[str, Union[str, int, float, bool]]
Unit = Literal["seconds", "percent", "ratio", "error", "bandwidth"]

SERIES_PER_PANEL = 8
BARS_PER_PANEL = 32
PANELS_PER_PAGE = 6
INTERVALS = "Intervals are the medians' 95% intervals; for repeated runs, the range of all their intervals."


@dataclass(frozen=True)
class Point:
    x: float
    y: Estimate
    shared: bool = False


@dataclass(frozen=True)
class Line:
    series: str  # Lines of one series have one look and one legend entry.
    style: str  # A direction or check, or "ideal" or "tolerance".
    points: list[Point]
    family: str  # The backend or engine, which has the same colour in every figure.


@dataclass(frozen=True)
class LinePanel:
    title: str
    x_label: str
    x_ticks: dict[float, str]
    y_label: str
    unit: Unit
    lines: list[Line]
    is_timeline: bool = False  # Its x axis is linear.
    events: dict[float, str] = field(default_factory=dict)  # Marked at their x.

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(line.series for line in self.lines))


@dataclass(frozen=True)
class Segment:
    name: str
    length: float
    activity: Activity = "compute"  # Decides the hue.

    @property
    def label(self) -> str:
        return self.name + " with its exchange" * (self.activity == "compute and exchange")


@dataclass(frozen=True)
class Bar:
    label: str
    segments: list[Segment]
    total: Estimate
    shared: bool


@dataclass(frozen=True)
class BarPanel:
    title: str
    x_label: str
    unit: Unit
    bars: list[Bar]
    reference: float | None = None

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(segment.label for bar in self.bars for segment in bar.segments))


@dataclass(frozen=True)
class Cell:
    time: Estimate | None  # None for a case that is not good.
    status: str
    shared: bool


@dataclass(frozen=True)
class HeatPanel:
    title: str
    cells: dict[tuple[str, str], Cell]  # By grid and backend.


@dataclass(frozen=True)
class MatrixPanel:
    title: str
    member: str  # What the rows and columns count.
    quantity: str
    unit: Unit
    cells: dict[tuple[int, int], float]  # By sender and receiver.
    outliers: set[tuple[int, int]]
    names: list[str]  # Of the rows, each with its host.


Panel = Union[LinePanel, BarPanel, HeatPanel, MatrixPanel]


@dataclass
class Figure:
    name: str  # Of its files.
    title: str
    caption: str
    needs: str  # What results it takes to draw one.
    panels: list[Panel] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # Every number drawn.

    @property
    def is_void(self) -> bool:
        """Whether it draws a time from a busy machine."""
        return any(row.get("busy") and "rel_l2" not in row for row in self.rows)


def less_is_better(unit: Unit) -> bool:
    return unit in ("seconds", "error")


def pieces(items: Sequence[Item], size: int) -> Iterator[list[Item]]:
    for start in range(0, len(items), size):
        yield list(items[start : start + size])


def is_shared(repeats: list[Case]) -> bool:
    """Whether ranks shared a core or GPU: with each other, or with other work."""
    return any(case.shared or case.busy for case in repeats)


def case_row(repeats: list[Case]) -> Row:
    """The columns that say which case a row is about."""
    case = repeats[0]
    return {
        "name": case.name,
        "problem": case.problem,
        "shape": case.size,
        "points": case.points,
        "ranks": case.ranks,
        "nodes": case.nodes,
        "threads": case.threads,
        "grid": case.grid,
        "backend": case.backend,
        "variant": case.variant,
        "shared": any(each.shared for each in repeats),
        "busy": any(each.busy for each in repeats),
        "runs": len(repeats),
    }


def estimate_row(name: str, estimate: Estimate) -> Row:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
