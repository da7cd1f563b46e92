"""The command line."""

from __future__ import annotations

import argparse
import re
import sys
from pathlib import Path

from . import by_case, by_size, over_time, scaling
from .best import best_rows
from .figures import PANELS_PER_PAGE, Figure, pieces
from .findings import summary, verdict
from .links import link_matrix
from .progress import with_progress
from .rankings import ranking_rows
from .remarks import best_settings
from .report import Drawn, report
from .results import Results, read_results
from .suites import pass_matrix
from .tables import case_rows, failed_checks, left_out, write_csv
from .text import printable

ANALYSES = [
    by_size.time_against_size,
    scaling.strong_scaling,
    scaling.weak_scaling,
    by_case.phases,
    by_case.heat_map,
    by_case.against_baselines,
    by_case.against_limit,
    by_size.error_against_size,
]
MOST_LISTED = 10


def tell(message: str) -> None:
    print(f"plot: {printable(message)}", file=sys.stderr)


def remove_earlier(folder: Path, name: str) -> None:
    """A figure of earlier results must not pass for one of these."""
    for path in folder.glob(f"{name}*"):
        if re.fullmatch(rf"{name}((-[0-9]{{1,3}})?\.(png|svg|pdf)|\.csv)", path.name):
            path.unlink()


def draw_figures(figures: list[Figure], folder: Path, most_pages: int) -> Drawn:
    """The second page of a figure is NAME-2."""
    pages = [
        (figure, panels, folder / f"{figure.name}{f'-{number}' * (number > 1)}.svg")
        for figure in figures
        for number, panels in zip(range(1, most_pages + 1), pieces(figure.panels, PANELS_PER_PAGE))
    ]
    if pages:  # matplotlib is slow to load, and tables need none.
        from .draw import save_page
        from .fonts import fonts_for

        fonts, missing = fonts_for("".join(repr(figure.panels) for figure in figures))
        if missing:
            tell(
                f"no font here has {missing[:20]}, so PNG and PDF show boxes. Install one, such as Noto Sans "
                "CJK (fonts-noto-cjk), and delete matplotlib's list of fonts in ~/.cache/matplotlib"
            )
        for page in with_progress(pages, "pages", weight=lambda page: 1 + len(page[1])):
            save_page(*page, fonts)
    for figure in figures:
        if len(figure.panels) > most_pages * PANELS_PER_PAGE:
            tell(f"{figure.name} has more than {most_pages} pages; its CSV is whole, and --pages draws more")
    return [(figure, [svg for owner, _, svg in pages if owner is figure]) for figure in figures]


def write_everything(results: Results, folder: Path, title: str, most_pages: int) -> None:
    figures = [analysis(results.cases) for analysis in (over_time.history, *ANALYSES, over_time.burn_in)]
    for figure in figures if results.common_settings else []:
        figure.caption += f" All cases: {results.common_settings}."
    figures.append(link_matrix(results.surveys))
    tables = {
        "cases": case_rows(
            results.cases + [check.case for check in results.checks if not check.case.burn_in]
        ),
        "pass-matrix": pass_matrix(results.checks),
        "best-settings": best_rows(best_settings(results)),
        "ranking": ranking_rows(results.searches),
        **{figure.name: figure.rows for figure in figures},
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.html").unlink(missing_ok=True)
    for name, rows in tables.items():
        remove_earlier(folder, name)
        if rows or name == "cases":
            write_csv(folder / f"{name}.csv", rows)
    drawn = draw_figures(figures, folder, most_pages)
    (folder / "report.html").write_text(report(title, results, drawn), encoding="utf-8")
    for _, pages in drawn:
        for page in pages:
            print(page.with_suffix(".png"))
    print(folder / "report.html", flush=True)


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        description="Draws fftbench's results as PNG, SVG, PDF, CSV and one self-contained report.html.",
        epilog="It exits 2 if a file is missing, damaged or not a result, after drawing the others.",
    )
    parser.add_argument(
        "results", nargs="+", type=Path, help="result files, or folders such as that of accept"
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("plots"), help="the folder (default: plots)"
    )
    parser.add_argument("--title", help="the report's heading")
    parser.add_argument("--pages", type=int, default=4, help="the most pages of one figure (default: 4)")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.pages < 1:
        parser.error("--pages takes 1 or more")

    results = read_results(arguments.results)
    for note in results.notes:
        tell(note)
    if results.is_empty and not results.unfinished:
        tell(f"no case to draw in {', '.join(map(str, arguments.results))}; give files that --output wrote")
        return 2
    faults = left_out(results.cases) + failed_checks(results.checks)
    for row in faults[:MOST_LISTED]:
        tell(f"not drawn: {row['name']} ({row['case']}) {row['status']}: {row['reason']}")
    if len(faults) > MOST_LISTED:
        tell(f"not drawn: {len(faults) - MOST_LISTED} more, which the report lists")

    title = arguments.title or ("Acceptance report" if results.acceptances else "fftbench report")
    try:
        write_everything(results, arguments.output, title, arguments.pages)
    except OSError as error:
        tell(f"can't write to {arguments.output}: {error.strerror}; choose another --output")
        return 3
    tell(f"{verdict(results)}. {summary(results)}".strip())
    return 2 if results.bad_input else 0
