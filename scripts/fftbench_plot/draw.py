"""Lays a figure's panels out on pages, and saves each as PNG, SVG and PDF."""

from __future__ import annotations

import warnings
from pathlib import Path

import matplotlib.figure
import matplotlib.style

from .draw_panels import ALARM, SHARED, SHARED_MEANING, draw_bars, draw_heat, draw_lines, draw_matrix
from .figures import BarPanel, Figure, HeatPanel, LinePanel, MatrixPanel, Panel, pieces
from .text import for_matplotlib

COLUMN_INCHES = 6
STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "fftbench",
}


def height_inches(panel: Panel) -> float:
    """Of the plot itself."""
    if isinstance(panel, BarPanel):
        lines = max(for_matplotlib(bar.label, 72).count("\n") + 1 for bar in panel.bars)
        return max((0.13 + 0.14 * lines) * len(panel.bars), 0.19 * len(panel.names), 0.6)
    if isinstance(panel, HeatPanel):
        return 0.55 * len({grid for grid, _ in panel.cells})
    return 3


def margin_inches(panel: Panel) -> float:
    """For its title, tick labels and legend."""
    if isinstance(panel, LinePanel):
        return 1.7 + 0.1 * len(panel.names) + 0.4 * min(len(panel.events), 3)
    return 1.4 if isinstance(panel, MatrixPanel) else 0.95


def has_dagger(panel: Panel) -> bool:
    if isinstance(panel, BarPanel):
        return any(bar.shared for bar in panel.bars)
    return isinstance(panel, HeatPanel) and any(cell.shared for cell in panel.cells.values())


def draw_page(figure: Figure, panels: list[Panel]) -> matplotlib.figure.Figure:
    wide = isinstance(panels[0], BarPanel)
    rows = list(pieces(panels, 1 if wide else 2))
    heights = [max(map(height_inches, row)) for row in rows]
    width = COLUMN_INCHES * (2 if wide or len(panels) > 1 else 1.15)
    height = sum(heights) + sum(max(map(margin_inches, row)) for row in rows) + 0.8
    page = matplotlib.figure.Figure(
        figsize=(width, height), constrained_layout={"h_pad": 0.1, "w_pad": 0.1, "hspace": 0}
    )
    grid = page.add_gridspec(len(rows), len(rows[0]), height_ratios=heights)
    for index, panel in enumerate(panels):
        axes = page.add_subplot(grid[index])
        axes.set_title(for_matplotlib(panel.title, 64))
        if isinstance(panel, LinePanel):
            draw_lines(axes, panel, figure.panels)
        elif isinstance(panel, BarPanel):
            draw_bars(axes, panel, figure.panels)
        elif isinstance(panel, MatrixPanel):
            draw_matrix(axes, panel)
        else:
            draw_heat(axes, panel)
    note = f" {SHARED} Here {SHARED_MEANING}." if any(map(has_dagger, panels)) else ""
    title = figure.title + "\nThe machine was busy: the marked times are void" * figure.is_void
    page.suptitle(title, fontsize=13, fontweight="bold", color=ALARM if figure.is_void else "black")
    page.supxlabel(for_matplotlib(figure.caption + note, int(width * 15)), fontsize=8, color="#555555")
    return page


def save_page(figure: Figure, panels: list[Panel], svg: Path, fonts: list[str]) -> None:
    with matplotlib.style.context(["default", {**STYLE, "font.family": fonts}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The command has said so once.
        page = draw_page(figure, panels)
        page.savefig(svg.with_suffix(".png"), dpi=130)
        page.savefig(svg, metadata={"Date": None})
        page.savefig(svg.with_suffix(".pdf"), metadata={"CreationDate": None})
