"""Draws each kind of panel on matplotlib axes."""

from __future__ import annotations

import math
from itertools import cycle, product
from typing import Any

from matplotlib import cm, colors, ticker
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from .cases import Estimate, grouped
from .figures import BarPanel, HeatPanel, LinePanel, MatrixPanel, Panel, Unit, less_is_better
from .text import for_matplotlib, quantity

Axes = Any

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLORS = {
    "peer": "#0072b2",
    "mpi": "#e69f00",
    "mpi-p2p": "#cc79a7",
    "nccl": "#009e73",
    "tuned": "#d55e00",
    "native": "#56b4e9",
    "vendor": "#b5a800",
}
OTHER_COLOR = "#555555"
MARKERS = "os^DvPXp"
HUES = {
    "compute": ["#0072b2", "#56b4e9", "#009e73", "#8fd9b6", "#3f3c8c", "#b0a8e6"],
    "exchange": ["#e69f00", "#d55e00", "#9c3d10", "#f0d35a"],
    "compute and exchange": ["#d55e00", "#e69f00", "#f0d35a", "#9c3d10"],
    "wait": ["#aaaaaa", "#666666"],
}
HATCHES = ["", "..", "xx"]
DASHES = {"inverse": "--", "roundtrip": "--", "ideal": ":", "tolerance": ":"}
SHARED = "†"
SHARED_MEANING = "ranks shared a core or GPU, or waited for a core"
ALARM = "#c00000"
AXIS_CHARACTERS = 48
MOST_EVENTS = 6
MOST_MATRIX_LABELS = 20
MOST_NUMBERED_ROWS = 6


def series_looks(panel: LinePanel, panels: list[Panel]) -> dict[str, dict[str, Any]]:
    """A family has one colour. Its series differ in their markers, and keep them across the figure."""
    lines = [line for each in panels if isinstance(each, LinePanel) for line in each.lines]
    looks = {}
    for family, own in grouped(panel.lines, lambda line: line.family).items():
        names = list(dict.fromkeys(line.series for line in lines if line.family == family))
        if len(names) > len(MARKERS):
            names = list(dict.fromkeys(line.series for line in own))
        for line in own:
            marker = MARKERS[names.index(line.series)]
            looks[line.series] = {"color": COLORS.get(family, OTHER_COLOR), "marker": marker, "markersize": 6}
    return {name: looks[name] for name in panel.names}


def whiskers(estimates: list[Estimate]) -> list[list[float]]:
    below = [max(each.value - each.low, 0) for each in estimates]
    return [below, [max(each.high - each.value, 0) for each in estimates]]


def label_ticks(axis: Any, unit: Unit) -> None:
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: quantity(value, unit)))
    axis.set_minor_formatter(ticker.NullFormatter())


def add_legend(axes: Axes, entries: list[tuple[Any, str]], **placement: Any) -> None:
    labels = [for_matplotlib(label, 44) for _, label in entries]
    axes.legend(
        [handle for handle, _ in entries], labels, frameon=False, fontsize=8, title_fontsize=8, **placement
    )


def set_log_x(axes: Axes, ticks: dict[float, str]) -> None:
    """Labels as many of the ticks as have room."""
    low, high = min(ticks), max(ticks)
    span = max(math.log(high / low), 1)
    kept = [low]
    for tick in sorted(ticks):
        if math.log(tick / kept[-1]) > span / 14:
            kept.append(tick)
    axes.set_xscale("log")
    axes.set_xlim(low / math.exp(span / 12), high * math.exp(span / 12))
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    slanted = any(
        (len(ticks[left]) + len(ticks[right])) / 2 + 1 > AXIS_CHARACTERS * math.log(right / left) / span
        for left, right in zip(kept, kept[1:])
    )
    axes.set_xticks(kept)
    axes.set_xticklabels(
        [ticks[tick] for tick in kept], **({"rotation": 35, "ha": "right"} if slanted else {})
    )


def set_timeline(axes: Axes, panel: LinePanel) -> list[tuple[Any, str]]:
    """Returns the legend's entries for the events."""
    ticks = panel.x_ticks
    kept = [min(ticks)]
    for tick in sorted(ticks):
        if tick - kept[-1] > (max(ticks) - min(ticks)) / 5.5:
            kept.append(tick)
    axes.set_xticks(kept)
    axes.set_xticklabels([ticks[tick] for tick in kept])
    entries = []
    for number, (x, text) in enumerate(list(panel.events.items())[:MOST_EVENTS], 1):
        line = axes.axvline(x, color=ALARM, linestyle="--", linewidth=1)
        axes.text(x, 0.98, f" {number}", color=ALARM, va="top", transform=axes.get_xaxis_transform())
        entries.append((line, f"{number}: {text}"))
    return entries


def set_y(axes: Axes, panel: LinePanel) -> None:
    estimates = [point.y for line in panel.lines for point in line.points]
    low, high = min(each.low for each in estimates), max(each.high for each in estimates)
    if panel.unit == "percent":
        axes.axhline(1, color="black", linestyle=":", linewidth=1)
        axes.set_ylim(0, 1.1 * min(high, 2 * max(each.value for each in estimates)))
    else:
        margin = max((high / low) ** 0.06, math.sqrt(3 * low / high))
        axes.set_yscale("log")
        axes.set_ylim(low / margin, high * margin)
        steps = (1, 2, 3, 5, 7) if high < 8 * low else (1, 2, 5) if high < 300 * low else (1,)
        axes.yaxis.set_major_locator(ticker.LogLocator(subs=steps, numticks=12))
    label_ticks(axes.yaxis, panel.unit)


def draw_lines(axes: Axes, panel: LinePanel, panels: list[Panel]) -> None:
    looks = series_looks(panel, panels)
    for line in panel.lines:
        is_measured = line.style not in ("ideal", "tolerance")
        look = looks[line.series] | ({} if is_measured else {"marker": ""})
        xs, ys = [point.x for point in line.points], [point.y.value for point in line.points]
        axes.plot(xs, ys, linewidth=1.4, linestyle=DASHES.get(line.style, "-"), **look)
        if is_measured:
            errors = whiskers([point.y for point in line.points])
            axes.errorbar(xs, ys, yerr=errors, fmt="none", ecolor=look["color"], elinewidth=0.9, capsize=2.5)
        if shared := [point for point in line.points if point.shared]:
            axes.plot(
                [p.x for p in shared],
                [p.y.value for p in shared],
                linestyle="",
                mfc="white",
                zorder=3,
                **look,
            )

    events = []
    if panel.is_timeline:
        events = set_timeline(axes, panel)
    else:
        set_log_x(axes, panel.x_ticks)
    set_y(axes, panel)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    axes.grid(color="#e4e4e4")
    entries = [(Line2D([], [], linewidth=2, **look), series) for series, look in looks.items()]
    for name in dict.fromkeys(line.style for line in panel.lines):
        entries.append((Line2D([], [], color="#444444", linestyle=DASHES.get(name, "-")), name))
    if any(point.shared for line in panel.lines for point in line.points):
        hollow = Line2D([], [], color="#444444", linestyle="", marker="o", mfc="white")
        entries.append((hollow, SHARED_MEANING))
    drop = 0.36 if any(label.get_rotation() for label in axes.get_xticklabels()) else 0.17
    placement = {"loc": "upper center", "bbox_to_anchor": (0.5, -drop), "ncol": 2, "handlelength": 3}
    way = "Lower" if less_is_better(panel.unit) else "Higher"
    add_legend(axes, entries + events, title=f"{way} is better", **placement)


def bar_fills(panels: list[Panel]) -> dict[str, dict[str, str]]:
    """A phase or a baseline keeps its fill across the figure."""
    bars = [bar for panel in panels if isinstance(panel, BarPanel) for bar in panel.bars]
    activities = {segment.label: segment.activity for bar in bars for segment in bar.segments}
    fills = {}
    for activity, names in grouped(activities, activities.__getitem__).items():
        for name, (hatch, color) in zip(names, cycle(product(HATCHES, HUES[activity]))):
            fills[name] = {
                "facecolor": color,
                "hatch": hatch + "//" * (activity == "compute and exchange"),
                "edgecolor": "white",
            }
    return fills


def draw_bars(axes: Axes, panel: BarPanel, panels: list[Panel]) -> None:
    fills = bar_fills(panels)
    # One wide interval must not squeeze all the bars, so it may run off the edge.
    reach = 1.6 * max(max(bar.total.value, sum(part.length for part in bar.segments)) for bar in panel.bars)
    widest = panel.reference or 0
    for row, bar in enumerate(panel.bars):
        end = 0.0
        for segment in bar.segments:
            axes.barh(row, segment.length, left=end, height=0.7, linewidth=0.6, **fills[segment.label])
            end += segment.length
        axes.errorbar(bar.total.value, row, xerr=whiskers([bar.total]), fmt="ko", ms=3, lw=0.9, capsize=2.5)
        end = max(end, min(bar.total.high, reach))
        text = quantity(bar.total.value, panel.unit) + f" {SHARED}" * bar.shared
        text += " (unreliable)" * (panel.unit == "seconds" and bar.total.unreliable)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.annotate(text, (end, row), (5, 0), textcoords="offset points", va="center", size=8, bbox=box)
        widest = max(widest, end)
    if panel.reference:
        axes.axvline(panel.reference, color="black", linestyle=":", linewidth=1.2)

    axes.set_yticks(range(len(panel.bars)))
    axes.set_yticklabels([for_matplotlib(bar.label, 72) for bar in panel.bars], fontsize=8)
    axes.set(
        xlabel=panel.x_label,
        xlim=(0, widest * (1.3 if any(bar.total.unreliable for bar in panel.bars) else 1.15)),
        ylim=(len(panel.bars) - 0.4, -0.6),
    )
    axes.xaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
    label_ticks(axes.xaxis, panel.unit)
    axes.grid(axis="x", color="#e4e4e4")
    entries = [(Patch(**fill), name) for name, fill in fills.items() if name in panel.names]
    way = "Shorter" if less_is_better(panel.unit) else "Longer"
    add_legend(axes, entries, title=f"{way} is better", loc="upper left", bbox_to_anchor=(1, 1))


def draw_heat(axes: Axes, panel: HeatPanel) -> None:
    # By length first, so that 2×8 comes before 16×1.
    grids = sorted({grid for grid, _ in panel.cells}, key=lambda grid: (len(grid.split("×")[0]), grid))
    backends = sorted({backend for _, backend in panel.cells})
    times = [cell.time.value for cell in panel.cells.values() if cell.time]
    shade = colors.LogNorm(min(times), max(*times, 2 * min(times)))
    for (grid, backend), cell in panel.cells.items():
        x, y = backends.index(backend), grids.index(grid)
        text, fill, ink = for_matplotlib(cell.status, 16), "#eeeeee", "#555555"
        if cell.time:
            darkness = float(shade(cell.time.value))
            fill, ink = cm.YlOrBr(0.1 + 0.75 * darkness), "white" if darkness > 0.7 else "black"
            time, low, high = (
                quantity(t, "seconds") for t in (cell.time.value, cell.time.low, cell.time.high)
            )
            text = time + f" {SHARED}" * cell.shared + f"\n{low} to {high}"
        corner = (x - 0.5, y - 0.5)
        axes.add_patch(Rectangle(corner, 1, 1, facecolor=fill, edgecolor="white"))
        if cell.time and cell.time.value == min(times):
            axes.add_patch(Rectangle(corner, 1, 1, fill=False, linewidth=2, zorder=3, clip_on=False))
        axes.text(x, y, text, ha="center", va="center", color=ink, fontsize=8)
    axes.set_xticks(range(len(backends)))
    axes.set_xticklabels([for_matplotlib(backend, 16) for backend in backends])
    axes.set_yticks(range(len(grids)))
    axes.set_yticklabels([for_matplotlib(grid, 16) for grid in grids])
    axes.set(xlabel="backend", ylabel="grid", xlim=(-0.5, len(backends) - 0.5), ylim=(len(grids) - 0.5, -0.5))
    axes.set_frame_on(False)
    axes.tick_params(length=0)


def draw_matrix(axes: Axes, panel: MatrixPanel) -> None:
    side = len(panel.names)
    values = [[panel.cells.get((y, x), math.nan) for x in range(side)] for y in range(side)]
    low, high = min(panel.cells.values()), max(panel.cells.values())
    # A narrow range of colours would make noise look like a fault.
    lower_is_better = less_is_better(panel.unit)
    shade = (
        colors.LogNorm(low, max(high, 4 * low))
        if lower_is_better
        else colors.LogNorm(min(low, high / 4), high)
    )
    ends = cm.YlOrBr([0.1, 0.35, 0.6, 0.85][:: 1 if lower_is_better else -1])
    image = axes.imshow(
        values, norm=shade, cmap=colors.LinearSegmentedColormap.from_list("", ends), interpolation="nearest"
    )
    ticks = [shade.inverse(share) for share in (0, 0.25, 0.5, 0.75, 1)]
    bar = axes.figure.colorbar(image, ax=axes, ticks=ticks, shrink=0.9)
    bar.minorticks_off()
    label_ticks(bar.ax.yaxis, panel.unit)
    bar.set_label(f"{panel.quantity}: {'lower' if lower_is_better else 'higher'} is better")
    for y, x in panel.outliers:
        axes.add_patch(
            Rectangle((x - 0.5, y - 0.5), 1, 1, fill=False, edgecolor="black", linewidth=2, clip_on=False)
        )
    for (y, x), value in panel.cells.items() if side <= MOST_NUMBERED_ROWS else []:
        ink = "white" if sum(image.to_rgba(value)[:3]) < 1.4 else "black"
        text = quantity(value, panel.unit).replace(" ", "\n" if side > 3 else " ")
        axes.text(x, y, text, ha="center", va="center", color=ink, fontsize=8)
    # The rows of slow links are named first, and then as many others as have room.
    named: list[int] = []
    for row in [*(each for cell in sorted(panel.outliers) for each in cell), *range(side)]:
        if all(abs(row - other) >= side / MOST_MATRIX_LABELS for other in named):
            named.append(row)
    labels = [for_matplotlib(panel.names[row], 32) for row in named]
    axes.set_xticks(named)
    axes.set_xticklabels(
        labels, fontsize=8, rotation=90 if side > 8 else 35, ha="center" if side > 8 else "right"
    )
    axes.set_yticks(named)
    axes.set_yticklabels(labels, fontsize=8)
    member = "host: rank" if panel.member == "rank" else panel.member
    axes.set(xlabel=f"to {member}", ylabel=f"from {member}")
