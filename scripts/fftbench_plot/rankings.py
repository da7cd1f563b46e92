"""What `fftbench tune --ranking` wrote."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .best import Best, case_config
from .case_reader import read_case
from .cases import Case, Estimate, joined
from .fields import Json, amount, disturbance
from .figures import Row
from .text import quantity


@dataclass(frozen=True)
class Place:
    case: Case  # Without measurements.
    time: Estimate
    tied: bool  # With the leader.
    remark: str


@dataclass(frozen=True)
class Search:
    source: str
    candidates: int
    disturbance: float
    places: list[Place]  # The fastest first.

    @property
    def winner(self) -> Place | None:
        return next((place for place in self.places if place.remark.startswith("chosen")), None)

    @property
    def wrong(self) -> list[Place]:
        return [place for place in self.places if place.remark.startswith("FAILED")]


def read_search(search: Json, source: Path) -> Search:
    def place(each: Json) -> Place:
        case = {"status": "passed", "config": each["config"], "ranks": search["ranks"]}
        low, high = (amount(bound, "interval_s") for bound in each["interval_s"])
        time = Estimate(amount(each["time_s"], "time_s", 1e-12), low, high)
        return Place(read_case(case, source, {}), time, bool(each["tied"]), str(each["remark"]))

    candidates = int(amount(search["candidates"], "candidates"))
    return Search(str(source), candidates, disturbance(search), [place(each) for each in search["ranking"]])


def best_of_search(search: Search, winner: Place) -> Best:
    ties = sum(place.tied for place in search.places if place is not winner)
    remark = f"Tuned: {len(search.places)} of {search.candidates} candidates were timed."
    remark += f" It can't be told apart from {ties} of them." * bool(ties)
    case = winner.case
    return Best(case.problem, case.shape, case.ranks, 1, case_config(case), winner.time.value, remark=remark)


def ranking_rows(searches: list[Search]) -> list[Row]:
    return [
        {
            "case": joined(place.case.problem, place.case.size, place.case.placement),
            "place": number,
            "settings": place.case.strategy,
            "time": quantity(place.time.value, "seconds"),
            "interval": f"{quantity(place.time.low, 'seconds')} to {quantity(place.time.high, 'seconds')}",
            "remark": joined(place.remark, "tied with the leader" * (place.tied and number > 1)),
        }
        for search in searches
        for number, place in enumerate(search.places, 1)
    ]
