"""Numbers for people, and labels made safe for the place where they go."""

from __future__ import annotations

import textwrap

from .figures import Unit

TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))


def three_digits(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def quantity(value: float, unit: Unit) -> str:
    if unit == "seconds" and value > 0:
        scale, name = next((each for each in TIME_UNITS if value >= each[0] * 0.9995), TIME_UNITS[-1])
        return f"{three_digits(value / scale)} {name}"
    if unit == "bandwidth":
        return f"{three_digits(value / 1e9)} GB/s"
    if unit == "percent":
        return f"{three_digits(100 * value)}%"
    return f"{value:.0e}" if unit == "error" else three_digits(value) + "×" * (unit == "ratio")


def printable(label: str) -> str:
    """Control characters would break XML and steer a terminal, and lone surrogates can't be encoded."""
    return "".join(each if each.isprintable() else " " if each.isspace() else "\ufffd" for each in label)


def sentence(text: str) -> str:
    return text.rstrip(". ") + "."


def for_matplotlib(label: str, width: int) -> str:
    """There dollars start mathematics, and a leading underscore hides a legend entry."""
    lines = textwrap.wrap(printable(label), width, break_on_hyphens=False)
    # A label's end holds its marks, so a long one loses its middle.
    text = "\n".join(lines if len(lines) <= 4 else [lines[0], "…", *lines[-2:]]).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def for_spreadsheet(label: str) -> str:
    """A spreadsheet would take a cell that starts so for a formula."""
    text = printable(label)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
