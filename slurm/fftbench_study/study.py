"""The study file, and the jobs that it stands for.

A job is one node count and one repeat. Each size and backend in it is a step of its own, with its own result
file, so that a crash costs one step and only that step is run again. In an acceptance study, a job's one
step is `fftbench accept`.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import InputError
from .program import read_as_config
from .settings_file import Settings, read_object
from .site import default_site_path, read_site

RESOURCES = {"gpus_per_node": 0, "ranks_per_node": 1, "cpus_per_rank": 1}  # With their least values.
SCALING_KEYS = ["scaling", "sizes", "backends", "tune"]
KEYS = ["name", "nodes", "repeats", "time", "config", "accept", *SCALING_KEYS, *RESOURCES]
BACKENDS = ["auto", "nccl", "mpi", "mpi-p2p", "peer"]
TUNED_KEYS = {"pdims", "engine", "chunks", "between_nodes", "combine"}
MAX_JOBS = 1000
ACCEPT_S = 600
ACCEPT_KEYS = ["device", "backend", "baselines", "inject", "timeout_s"]

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Step:
    name: str
    config_name: str  # Repeats share a config.
    config: dict[str, Any]
    title: str
    is_acceptance: bool = False  # Its result is a folder.


@dataclass(frozen=True)
class Job:
    name: str
    nodes: int
    steps: list[Step]


@dataclass(frozen=True)
class Study:
    name: str
    time: str
    tune_s: int  # The budget of the search before each step, or 0 for none.
    accept_s: int  # The budget of `fftbench accept`, or 0 in a scaling study.
    resources: dict[str, int]  # Those of the site's that this study overrides.
    jobs: list[Job]
    document: dict[str, Any]  # The file's settings, needing no other file.


def prime_factors(number: int) -> list[int]:
    factors = []
    factor = 2
    while factor * factor <= number:
        while number % factor == 0:
            factors.append(factor)
            number //= factor
        factor += 1
    return factors + [number] * (number > 1)


def grown(shape: Shape, nodes: int) -> Shape:
    """The shape with `nodes` times the points, kept near a cube."""
    extents = list(shape)
    for factor in reversed(prime_factors(nodes)):
        extents[extents.index(min(extents))] *= factor
    return tuple(extents)


def checked_time(time: str, source: str) -> str:
    if not re.fullmatch(r"([0-9]+-)?[0-9]+(:[0-9]+){0,2}", time):
        raise InputError(f'{source} takes a SLURM time limit, such as "30" or "01:30:00", not "{time}"')
    return time


def read_shape(settings: Settings, size: Any) -> Shape:
    extents = size if isinstance(size, list) else [part.strip() for part in re.split("[xX×]", str(size))]
    if len(extents) == 1 and not isinstance(size, list):
        extents *= 3
    if not 1 <= len(extents) <= 3:
        raise settings.error("sizes", f"takes a cube's side or a shape of one to three extents, not {size}")
    return tuple(settings.as_count("sizes", extent) for extent in extents)


def read_config(settings: Settings, program: Callable[[], str]) -> dict[str, Any]:
    config = settings.values.get("config", {})
    if isinstance(config, str):
        config = read_as_config(settings.path.parent / config, program())
    if not isinstance(config, dict) or not isinstance(config.get("sweep", {}), dict):
        raise settings.error("config", "takes an fftbench config, or the path of one")
    swept = config.get("sweep", {})
    if config.get("save") or "save" in swept:
        raise settings.error("config", 'has "save", which every job would write at once; remove it')
    for key, ours in (("shape", "sizes"), ("backend", "backends")):
        if key in swept:
            raise settings.error("config", f'sweeps "{key}"; list those values under "{ours}" instead')
    return config


def read_budget(settings: Settings, key: str, usual_s: int) -> int:
    asked = settings.values.get(key, False)
    return usual_s * asked if isinstance(asked, bool) else settings.count(key, 0, minimum=0)


def read_tune(settings: Settings, config: dict[str, Any]) -> int:
    tune_s = read_budget(settings, "tune", 60)
    if tune_s and (others := sorted(set(config.get("sweep", {})) - TUNED_KEYS)):
        raise settings.error("tune", f'finds one winner a step, so the config can\'t sweep "{others[0]}"')
    return tune_s


def make_step(job_name: str, nodes: int, base: dict[str, Any], shape: Shape, backend: str) -> Step:
    size = "x".join(map(str, shape)) or "input"
    # In a sweep, a case that can't run on these nodes is recorded as skipped, with the reason.
    config = {**base, "sweep": {**base.get("sweep", {}), "backend": [backend]}}
    config.pop("backend", None)
    if shape:
        config["shape"] = list(shape)
    return Step(f"{job_name}-{size}-{backend}", f"n{nodes}-{size}-{backend}", config, f"{size} {backend}")


def scaling_steps(settings: Settings, config: dict[str, Any], job_name: str, nodes: int) -> list[Step]:
    scaling = settings.text("scaling", "strong").lower()
    if scaling not in ("strong", "weak"):
        raise settings.error("scaling", f'is "strong" or "weak", not "{scaling}"')

    sizes = settings.items("sizes") or ([config["shape"]] if config.get("shape") else [])
    if not sizes and (scaling == "weak" or not isinstance(config.get("input"), dict)):
        raise settings.error("sizes", "is needed: cubes' sides or shapes, such as [256, [240, 360, 420]]")
    shapes = [read_shape(settings, size) for size in sizes] or [()]

    backends = [each.lower() for each in settings.texts("backends") or [str(config.get("backend") or "auto")]]
    for backend in backends:
        if backend not in BACKENDS:
            raise settings.error("backends", f'takes {", ".join(BACKENDS)}, not "{backend}"')

    return [
        make_step(job_name, nodes, config, shape, backend)
        for shape in dict.fromkeys(grown(shape, nodes) if scaling == "weak" else shape for shape in shapes)
        for backend in dict.fromkeys(backends)
    ]


def acceptance_step(settings: Settings, config: dict[str, Any], job_name: str) -> Step:
    for key in SCALING_KEYS:
        if key in settings.values:
            raise settings.error(key, 'has no use beside "accept", which picks its own cases; remove one')
    for key in config:
        if key not in ACCEPT_KEYS:
            raise settings.error("config", f'has "{key}", and accept takes only {", ".join(ACCEPT_KEYS)}')
    return Step(job_name, "accept", config, "accept", is_acceptance=True)


def make_study(path: Path, document: dict[str, Any], program: Callable[[], str]) -> Study:
    settings = Settings(path, document, KEYS)
    name = settings.text("name") or settings.as_text("name", path.stem)
    config = read_config(settings, program)
    accept_s = read_budget(settings, "accept", ACCEPT_S)

    node_counts = sorted({settings.as_count("nodes", value) for value in settings.items("nodes")})
    if not node_counts:
        raise settings.error("nodes", "is needed: the node counts, such as [1, 2, 4]")
    repeats = settings.count("repeats", 1)
    if len(node_counts) * repeats > MAX_JOBS:
        raise settings.error("repeats", f'and "nodes" make more than {MAX_JOBS} jobs; split the study')

    jobs = []
    for repeat in range(1, repeats + 1):
        for nodes in node_counts:
            job_name = f"n{nodes}-r{repeat}"
            steps = (
                [acceptance_step(settings, config, job_name)]
                if accept_s
                else scaling_steps(settings, {**config, "name": name}, job_name, nodes)
            )
            jobs.append(Job(job_name, nodes, steps))

    # accept may overrun its budget by a tenth, and a large job is slow to start.
    usual_time = str(math.ceil(1.1 * accept_s / 60) + 5) if accept_s else "00:30:00"
    return Study(
        name=name,
        time=checked_time(settings.text("time", usual_time), f'{path}: "time"'),
        tune_s=read_tune(settings, config),
        accept_s=accept_s,
        resources={
            key: settings.count(key, 0, least) for key, least in RESOURCES.items() if key in settings.values
        },
        jobs=jobs,
        document={**settings.values, "name": name, "config": config},
    )


def site_program(site_file: Path | None) -> Callable[[], str]:
    """The site file is read only if fftbench is needed."""
    return lambda: read_site(site_file or default_site_path()).fftbench


def read_study(path: Path, site_file: Path | None = None) -> Study:
    program = site_program(site_file)
    return make_study(path, read_object(path, program), program)
