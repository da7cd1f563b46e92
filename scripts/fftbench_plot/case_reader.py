"""Reads one case of a result file."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from .cases import DIRECTIONS, GOOD, Activity, Baseline, Case, Estimate, Phase, Spell, joined
from .fields import Json, amount, count, disturbance, resolved, spelled

# Choices that label a case, unless they are "auto" or have this default.
SETTINGS = {
    "between_nodes": None,
    "combine": False,
    "engine": None,
    "chunks": None,
    "threads": None,
    "planning": None,
    "norm": "backward",
    "bricks": None,
    "strides": "dense",
    "overwrite_input": False,
    "batch_axis": "first",
    "gpu_aware_mpi": None,
    "arrays": "shared",
}
PROBLEM_KEYS = ("kinds", "cutoff", "boundary", "lengths")
TUNED_KEYS = ("pdims", "engine", "chunks", "between_nodes", "combine")


def read_estimate(timing: Json) -> Estimate | None:
    """None for a time too short for the clock, which no log axis or ratio can take."""
    median = amount(timing["median_s"], "median_s")
    low, high = (amount(bound, "ci95_s") for bound in timing.get("ci95_s") or (median, median))
    if median < 1e-12:
        return None
    return Estimate(median, min(low, median) if low >= 1e-12 else median, max(high, median))


def read_times(timings: Json) -> dict[str, Estimate]:
    estimates = {way: read_estimate(timings[way]) for way in DIRECTIONS if timings.get(way)}
    return {direction: estimate for direction, estimate in estimates.items() if estimate}


def read_baselines(case: Json) -> Iterator[Baseline]:
    for each in case.get("baselines") or []:
        times = read_times(each.get("timing") or {}) if each["status"] in GOOD else {}
        idle_ranks = int(amount(each.get("idle_ranks", 0), "idle_ranks"))
        reason, library = str(each.get("reason") or ""), str(each.get("library") or "")
        yield Baseline(str(each["name"]), str(each["status"]), reason, times, idle_ranks, library)
    raw = (case.get("exchange") or {}).get("raw_all_to_all")
    if raw and case["config"].get("workload") == "transpose":
        yield Baseline("raw all-to-all", "passed", "", read_times({"apply": raw["timing"]}))


def read_phase(phase: Json) -> Phase:
    exchanges = bool(phase.get("exchanged_bytes"))
    activity: Activity = "compute and exchange" if exchanges else "compute"
    if re.match("exchange|return", str(phase["name"])) and not exchanges:
        activity = "exchange"
    elif phase.get("memory_bytes") == 0:
        activity = "exchange" if exchanges else "wait"
    return Phase(str(phase["name"]), str(phase["direction"]), amount(phase["median_s"], "median_s"), activity)


def read_measurements(case: Json) -> Json:
    validation = case.get("validation") or {}
    errors = {check: (validation.get(check) or {}).get("rel_l2") for check in ("forward", "roundtrip")}
    copy = read_estimate(case["limit"]["copy"]) if case.get("limit") else None
    return {
        "times": read_times(case.get("timing") or {}),
        "phases": tuple(map(read_phase, case.get("phases") or [])),
        "limit": copy.scaled(2) if copy else None,
        "errors": {check: amount(error, "rel_l2") for check, error in errors.items() if error is not None},
        "tolerance": amount(validation.get("tolerance") or 0, "tolerance"),
        "in_cache": bool(copy and case["limit"].get("fits_in_cache")),
        "staged": bool(case.get("staged")),
    }


def read_slowness(case: Json) -> Json:
    burn_in = case.get("burn_in") or {}
    slow = case.get("slow_ranks") or [case[key] for key in ("lagging_rank",) if key in case]
    hosts = {rank: f" on {each['host']}" for rank, each in enumerate(case.get("per_rank") or [])}
    return {
        "disturbance": disturbance(case),
        "slow_ranks": tuple(f"{rank}{hosts.get(rank, '')}" for rank in slow),
        "burn_in": tuple(
            (amount(each["start_s"], "start_s"), amount(each["round_s"], "round_s", 1e-12))
            for each in burn_in.get("windows") or []
        ),
        "spells": tuple(
            Spell(
                amount(each["start_s"], "start_s"),
                amount(each["end_s"], "end_s"),
                amount(each["factor"], "factor"),
                int(each["rank"]),
            )
            for each in burn_in.get("slow_spells") or []
        ),
    }


def once(value: Any) -> str:
    """An entry that every axis has is named once."""
    return spelled(value[0] if isinstance(value, list) and value.count(value[0]) == len(value) else value)


def hardware(device: str, environment: Json) -> str:
    cpu = str(environment.get("cpu", "cpu"))
    gpus = [str(model) for model in environment.get("devices") or [] if model != cpu]
    return joined(*gpus) if device == "gpu" else cpu


def software(environment: Json) -> tuple[str, str]:
    return f"fftbench {resolved(environment, 'fftbench', 'commit')}", resolved(environment, "mpi")


def circumstances(config: Json, environment: Json) -> dict[str, str]:
    facts = {key: value for key, value in environment.items() if key not in ("date", "slurm", "devices")}
    facts["partition"] = (environment.get("slurm") or {}).get("partition")
    facts["gpu"] = hardware("gpu", environment)
    facts |= {key: config.get(key) for key in ("device", "backend", "threads", *TUNED_KEYS)}
    return {key: spelled(value) for key, value in facts.items() if value is not None}


def problem_details(config: Json, asked: Json, dimensions: int, axes: list[int], batch: int) -> str:
    halo = config.get("halo") if config.get("workload") == "halo" else None
    return joined(
        f"{dimensions}-D" if dimensions in (1, 2) else "",
        f"axes {spelled(axes)}" if len(axes) < dimensions else "",
        f"batch {batch}" if batch > 1 else "",
        "transposed" if config.get("layout") == "transposed" else "",
        "linear" if config.get("convolution") == "linear" else "",
        *(f"{key} {once(asked[key])}" for key in PROBLEM_KEYS if asked.get(key)),
        "second-order" if config.get("laplacian") == "second-order" else "",
        "add" if halo and halo.get("mode") == "add" else "",
        f"width {spelled(halo['width'])}" if halo else "",
        f"periodic {spelled([int(flag) for flag in halo['periodic']])}" if halo else "",
    )


def read_case(case: Json, source: Path, environment: Json) -> Case:
    status, config = str(case["status"]), case["config"]
    asked = case.get("requested") or config
    # A study names so what it has tuned. That is one series, whatever won on each count of nodes.
    if tuned := re.search(r", ((\S+ )?tuned)$", str(config.get("name"))):
        asked = {**asked, **dict.fromkeys(TUNED_KEYS, "auto"), "backend": tuned[1]}
    # A case that never ran may not have come as far as knowing its shape.
    extents = config["shape"] if status in GOOD else config.get("shape") or []
    shape = tuple(count(extent, "shape") for extent in extents)
    if len(shape) > 3 or (status in GOOD and not shape):
        raise ValueError(f"shape has {len(shape)} extents")
    listed = config.get("axes") if shape and isinstance(config.get("axes"), list) else range(len(shape))
    axes = sorted(int(axis) % len(shape) for axis in listed)
    transforms = config.get("workload") not in ("transpose", "halo")
    batch = count(config["batch"], "batch") if resolved(config, "batch") else 1
    pdims, wire, fault = config.get("pdims") or "auto", config.get("wire"), config.get("inject")

    chosen = [key for key, default in SETTINGS.items() if asked.get(key) not in (None, "auto", default)]
    settings = [f"{key} {spelled(asked[key])}" for key in chosen] + ["in place"] * bool(
        config.get("in_place")
    )
    marks = [f"wire {wire}"] * (wire not in (None, "exact")) + ["unvalidated"] * (status == "unvalidated")
    kind = resolved({"workload": "fft", **config}, "workload", "transform", "precision")
    details = problem_details(config, asked, len(shape), axes, batch)
    request = [
        kind,
        details,
        shape,
        case["ranks"],
        settings,
        marks,
        *map(asked.get, ("name", "device", "backend", "pdims")),
    ]
    date = environment.get("date")
    return Case(
        source=str(source),
        name=str(config.get("name") or source.stem),
        status=status,
        reason=str(case.get("reason") or ""),
        kind=kind,
        details=details,
        device=resolved(config, "device"),
        shape=shape,
        batch=batch,
        transform_points=math.prod(shape[axis] for axis in axes) if transforms else 1,
        ranks=count(case["ranks"], "ranks"),
        nodes=int(amount(case.get("nodes", 1), "nodes")),
        threads=count(config["threads"], "threads") if resolved(config, "threads") else 1,
        grid="×".join(map(str, pdims)) if isinstance(pdims, list) else str(pdims),
        backend=str(config.get("backend") or "auto"),
        asked_backend=str(asked.get("backend") or "auto"),
        engine=spelled(config.get("engine") or "auto"),
        settings=tuple(settings),
        marks=tuple(marks + [f"inject {fault}"] * bool(fault)),
        hardware=hardware(resolved(config, "device"), environment),
        software=software(environment),
        shared=bool(case.get("shared_core") or case.get("shared_device")),
        planted_fault=bool(fault),
        config=config,
        requested=dict(case.get("requested") or config),
        advice=str(case.get("next") or ""),
        request=json.dumps(request),
        date=datetime.fromisoformat(date.removesuffix("Z")).replace(tzinfo=None) if date else None,
        circumstances=circumstances(config, environment),
        **read_slowness(case),
        baselines=tuple(read_baselines(case)),
        **(read_measurements(case) if status in GOOD else {}),
    )
