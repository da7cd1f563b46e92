"""The best settings for each size, each as a config with only the keys that differ from the defaults."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass

from .cases import Case, grouped, identity, placement, pooled, pooled_times, total
from .fields import Json
from .figures import Row
from .text import quantity

# What is computed, and how. How a case is checked and timed, and what it reads and writes, is no setting.
DEFAULTS: Json = {
    "shape": None,
    "workload": "fft",
    "transform": "r2c",
    "precision": "float32",
    "batch": 1,
    "batch_axis": "first",
    "norm": "backward",
    "layout": "natural",
    "in_place": False,
    "strides": "dense",
    "overwrite_input": False,
    "convolution": "circular",
    "laplacian": "spectral",
    "wire": "exact",
    **dict.fromkeys(("axes", "kinds", "cutoff", "boundary", "lengths", "bricks", "halo", "kernel_shape")),
    **dict.fromkeys(("pdims", "backend", "between_nodes", "combine", "gpu_aware_mpi"), "auto"),
    **dict.fromkeys(("engine", "planning", "chunks", "threads"), "auto"),
}


@dataclass(frozen=True)
class Best:
    problem: str
    shape: tuple[int, ...]
    ranks: int
    nodes: int
    config: Json
    time_s: float  # For fft, forward plus inverse.
    over_defaults: float | None = None  # Its speed.
    over_baseline: str = ""
    over_limit: str = ""
    remark: str = ""


def advised_config(config: Json) -> Json:
    defaults = {**DEFAULTS, "axes": list(range(len(config["shape"])))}
    return {key: config[key] for key, default in defaults.items() if config.get(key) not in (None, default)}


def case_config(case: Case) -> Json:
    """What was left to auto is left to it again."""
    passes_gpu_over = case.config.get("device") == "cpu" and case.circumstances["gpu"]
    known = {"shape": list(case.shape), "axes": case.config.get("axes"), "batch": case.batch}
    return advised_config(case.requested | known) | ({"device": "cpu"} if passes_gpu_over else {})


def against_baseline(repeats: list[Case]) -> str:
    speeds = []
    for case in repeats:
        if timed := [each for each in case.baselines if each.times.keys() == case.times.keys()]:
            best = min(timed, key=lambda each: total(each.times).value)
            speeds.append(total(best.times).over(total(case.times)))
    return f"{quantity(pooled(speeds).value, 'ratio')} {best.name}" if speeds else ""


def against_limit(repeats: list[Case]) -> str:
    shares = [
        c.limit.scaled(len(c.times)).over(total(c.times)) for c in repeats if c.limit and not c.in_cache
    ]
    return quantity(pooled(shares).value, "percent") if shares else ""


def best_of_cases(cases: list[Case]) -> Iterator[Best]:
    for alike in grouped(cases, lambda case: (case.problem, case.shape, case.ranks, case.nodes)).values():
        # A narrow wire or an unchecked result is advised only where there is nothing else.
        rivals = grouped([case for case in alike if not case.marks] or alike, identity).values()
        best, *others = sorted(rivals, key=lambda repeats: total(pooled_times(repeats)).value)
        case, time = min(best, key=lambda case: len(case_config(case))), total(pooled_times(best))
        remark = f"The fastest of {len(others) + 1}" if others else "The only one tried"
        remark += f": {case.strategy}."
        if others and total(pooled_times(others[0])).low <= time.high:
            remark += f" It can't be told apart from {others[0][0].strategy}."
        yield Best(
            case.problem,
            case.shape,
            case.ranks,
            case.nodes,
            case_config(case),
            time.value,
            over_baseline=against_baseline(best),
            over_limit=against_limit(best),
            remark=remark,
        )


def best_rows(bests: list[Best]) -> list[Row]:
    return [
        {
            "problem": best.problem,
            "shape": "×".join(map(str, best.shape)),
            "ran on": placement(best.ranks, best.nodes),
            "config": json.dumps(best.config, ensure_ascii=False),
            "time": quantity(best.time_s, "seconds"),
            "speed over the defaults": quantity(best.over_defaults, "ratio") if best.over_defaults else "",
            "speed over the best baseline": best.over_baseline,
            "speed of two copies": best.over_limit,
            "remark": best.remark,
        }
        for best in sorted(bests, key=lambda best: (best.problem, math.prod(best.shape), best.ranks))
    ]
