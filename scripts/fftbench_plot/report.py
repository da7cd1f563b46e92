"""report.html: one file, with its figures inside, no script and no link to anything else."""

from __future__ import annotations

from pathlib import Path

from . import remarks
from .acceptance import job_rows, step_rows
from .best import best_rows
from .cases import counted
from .figures import PANELS_PER_PAGE, Figure, Row
from .findings import findings, summary, verdict
from .machine import environment_tables, key_facts
from .markup import bullets, element, escaped, image, table
from .rankings import ranking_rows
from .results import Results
from .suites import pass_matrix
from .tables import failed_checks, left_out, summary_row
from .verdicts import Finding

MOST_AT_TOP = 4  # Of each list. All of a longer one gets a section below.
MOST_FAULT_ROWS = 50
MOST_PLACES = 5
HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">"""

Drawn = list[tuple[Figure, list[Path]]]  # Each figure with the SVG files of its pages.


def note(text: str) -> str:
    return element("p", text, "note")


def anchor(heading: str) -> str:
    return heading.lower().replace(" ", "-").replace(",", "")


def finding_html(finding: Finding) -> str:
    what = f"<p>{element('strong', finding.verdict.capitalize() + '.')} {escaped(finding.text)}</p>"
    advice = f"<p><em>What to do:</em> {escaped(finding.advice)}</p>" * bool(finding.advice)
    return f'<div class="finding {finding.verdict}">{what}{advice}</div>'


def first_screen(results: Results, sections: dict[str, str]) -> list[str]:
    """What doesn't fit there is added to the sections."""
    found, doubts = findings(results), list(remarks.doubts(results))
    word, sentences = (
        verdict(results),
        summary(results) + " Nothing looks wrong." * (not found and not doubts),
    )
    facts = key_facts(results.environments)
    parts = [
        f'<div class="verdict {word}">{element("strong", word.capitalize())} {escaped(sentences)}</div>',
        f"<dl>{''.join(element('dt', name) + element('dd', text) for name, text in facts.items())}</dl>",
    ]

    def add(heading: str, items: list[str], tag: str, whole_heading: str) -> None:
        if items:
            parts.append(f"<h2>{heading}</h2><{tag}>{''.join(items[:MOST_AT_TOP])}</{tag}>")
        if len(items) > MOST_AT_TOP:
            more = f'{len(items) - MOST_AT_TOP} more under "{whole_heading}"'
            parts.append(f'<p><a href="#{anchor(whole_heading)}">{more}</a></p>')
            sections[whole_heading] = f"<{tag}>{''.join(items)}</{tag}>"

    add("What is wrong, and what to do", list(map(finding_html, found)), "div", "All findings")
    if jobs := results.acceptances:
        parts += ["<h2>What was tried</h2>", table(job_rows(jobs) if jobs[1:] else step_rows(jobs[0]))]
    add("Worth a look", [element("li", text) for text in doubts], "ul", "All that is worth a look")
    scaling = [element("li", text) for text in remarks.scaling_remarks(results.cases)]
    add("Scaling", scaling, "ul", "All scaling")
    return parts


def figure_sections(drawn: Drawn) -> dict[str, str]:
    sections = {}
    for figure, pages in (each for each in drawn if each[1]):
        sections[figure.title] = "\n".join(image(figure.title, page) for page in pages)
        if (undrawn := len(figure.panels) - len(pages) * PANELS_PER_PAGE) > 0:
            more = f"{counted(undrawn, 'more panel')} not drawn: see {figure.name}.csv, or raise --pages."
            sections[figure.title] += note(more)
    return sections


def noted_table(text: str, rows: list[Row]) -> str:
    return note(text) + table(rows) if rows else ""


def fault_table(results: Results) -> str:
    rows = left_out(results.cases) + failed_checks(results.checks)
    rows.sort(key=lambda row: row["status"] not in ("failed", "error"))
    text = "These are not drawn as measurements."
    text += f" cases.csv has all the cases; here are {MOST_FAULT_ROWS} of {len(rows)}." * (
        len(rows) > MOST_FAULT_ROWS
    )
    return noted_table(text, rows[:MOST_FAULT_ROWS])


def best_table(results: Results) -> str:
    text = (
        "A config has only the keys that differ from the defaults, so a shape alone means that they are best."
    )
    text += " For fft, a time is forward plus inverse."
    void = note("Nothing is advised from times that were taken while the machine was busy.")
    is_busy = any(each.is_busy for each in findings(results)) and bool(results.cases or results.searches)
    return noted_table(text, best_rows(remarks.best_settings(results))) + void * is_busy


def ranking_table(results: Results) -> str:
    rows = ranking_rows([search for search in results.searches if not results.is_void(search)])
    leaders = [row for row in rows if int(row["place"]) <= MOST_PLACES]
    return noted_table("The leaders of each search. ranking.csv has every candidate that was timed.", leaders)


def leading_sections(results: Results, links: Drawn) -> dict[str, str]:
    passes = (
        "How many checks of each group passed. Under faults, a check passes if its planted fault is caught."
    )
    return {
        "Pass matrix": noted_table(passes, pass_matrix(results.checks)),
        **figure_sections(links),
        "Best settings": best_table(results),
    }


def detail_sections(results: Results, drawn: Drawn) -> dict[str, str]:
    jobs = results.acceptances if len(results.acceptances) > 1 else []
    common = f"All cases have {results.common_settings}." * bool(results.common_settings)
    hosts = [row for info in results.infos for row in info.hosts]
    backends = [row for info in results.infos for row in info.backends]
    absent = [f"{figure.title} needs {figure.needs}." for figure, pages in drawn if not pages]
    return {
        "Files with problems": bullets(results.notes) * bool(results.notes),
        "Steps": "".join(noted_table(f"{job.folder.name}: {job.placement}", step_rows(job)) for job in jobs),
        "Failed and skipped": fault_table(results),
        **figure_sections(drawn),
        "Tuning": ranking_table(results),
        "All cases": noted_table(common, [summary_row(case) for case in results.cases]),
        "Nodes and backends": table(hosts) + table(backends) if hosts else "",
        "Environments": "\n".join(map(table, environment_tables(results.environments))),
        "Figures not drawn": bullets(absent) if absent and results.cases and not results.acceptances else "",
    }


def report(title: str, results: Results, drawn: Drawn) -> str:
    sections = leading_sections(results, [each for each in drawn if each[0].name == "links"])
    opening = first_screen(results, sections)
    sections |= detail_sections(results, [each for each in drawn if each[0].name != "links"])
    sections = {name: body for name, body in sections.items() if body}
    style = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    links = " ".join(f'<a href="#{anchor(name)}">{name}</a>' for name in sections)
    parts = [HEAD, f"<style>\n{style}</style>", element("title", title), element("h1", title)]
    parts += [*opening, f"<nav>{links}</nav>"]
    for name, body in sections.items():
        heading = "" if body.startswith("<img") else f"<h2>{name}</h2>"  # A figure has its title within.
        parts.append(f'<section id="{anchor(name)}">{heading}\n{body}\n</section>')
    return "\n".join([*parts, "</html>\n"])
