"""The three verdicts, and the findings that lead to them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from .fields import Json

VERDICTS = ("passed", "inconclusive", "failed")  # The gravest is last.
BUSY_SHARE = 0.2  # As in fftbench: a rank that waits for its core longer than this voids the times.


@dataclass(frozen=True)
class Finding:
    verdict: str
    text: str
    advice: str = ""
    is_busy: bool = False


class Judged(str):
    """A table's cell, in its verdict's colour."""

    verdict: str


def judged(text: str, verdict: str) -> Judged:
    cell = Judged(text)
    cell.verdict = verdict
    return cell


def gravest(verdicts: Iterable[str]) -> str:
    return max(verdicts, key=VERDICTS.index, default="passed")


def verdict_of(status: str) -> str:
    """Of a case. What was not checked has not passed."""
    return "failed" if status in ("failed", "error") else status if status == "passed" else "inconclusive"


def read_verdict(part: Json) -> str:
    if part["verdict"] not in VERDICTS:
        raise ValueError(f"a verdict is {part['verdict']!r}")
    return str(part["verdict"])


def read_findings(part: Json) -> list[Finding]:
    found = [
        Finding(read_verdict(each), str(each["reason"]), str(each["next"]), each["kind"] == "busy")
        for each in part["findings"]
    ]
    if read_verdict(part) != gravest(each.verdict for each in found):
        raise ValueError("its verdict doesn't follow from its findings")
    return found
