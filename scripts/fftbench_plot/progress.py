"""Tells how far long work has come: as a bar on a terminal, and as a plain line now and then in a log."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

BAR_WIDTH = 20
LOG_EVERY_S = 5
ERASE_LINE = "\r\x1b[K"


def duration(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def with_progress(items: Sequence[Item], noun: str, weight: Callable[[Item], float]) -> Iterator[Item]:
    """An item's weight is in proportion to the time that it will take."""
    on_terminal = sys.stderr.isatty()
    start = logged = time.monotonic()
    whole, done = sum(map(weight, items)), 0.0
    try:
        for index, item in enumerate(items):
            now = time.monotonic()
            text = f"{index} of {len(items)} {noun}"
            text += f", {duration((now - start) * (whole - done) / done)} left" if done else ""
            if on_terminal:
                bar = "#" * round(BAR_WIDTH * done / whole)
                print(f"{ERASE_LINE}plot: [{bar:.<{BAR_WIDTH}}] {text}", end="", file=sys.stderr, flush=True)
            elif now - logged >= LOG_EVERY_S:
                print(f"plot: {text}", file=sys.stderr)
                logged = now
            yield item
            done += weight(item)
    finally:
        print(ERASE_LINE * on_terminal, end="", file=sys.stderr, flush=True)
