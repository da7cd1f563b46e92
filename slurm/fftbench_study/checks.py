"""Has `fftbench plan` look at each step now, and not after a wait in the queue."""

from __future__ import annotations

import json
import subprocess
import tempfile
from typing import Any

from . import scheduler
from .errors import Error, InputError
from .job_scripts import Launch
from .study import Job


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + "s" * (count != 1)


def plan(launch: Launch, config: dict[str, Any], ranks: int) -> tuple[int, str, list[dict[str, Any]]]:
    """The exit code, the message and the planned cases."""
    options = ["--ranks", str(ranks), "--ranks-per-node", str(launch.ranks_per_node), "--format", "json"]
    options += ["--machine", launch.site.machine] * bool(launch.site.machine)
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(config, file)
        file.flush()
        try:
            done = subprocess.run(
                [launch.site.fftbench, "plan", "--config", file.name, *options],
                cwd=launch.folder.working_directory,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            return 127, str(error), []
    cases = json.loads(done.stdout)["cases"] if done.returncode == 0 else []
    message = done.stderr.strip().replace(file.name, "config").removeprefix("error: ")
    return done.returncode, message, [case for case in cases if case["status"] == "planned"]


def shortage(case: dict[str, Any], ranks_per_node: int, node_bytes: int | None) -> str:
    """Why the case won't fit, by the site's machine or else by what SLURM says that a node has."""
    needed = case["memory"]["planned_bytes"] * ranks_per_node
    by_slurm = {"node": {"needed_bytes": needed, "available_bytes": node_bytes or needed}}
    limits = case["machine"]["memory"] if "machine" in case else by_slurm
    for place, each in limits.items():
        if each["needed_bytes"] > each["available_bytes"]:
            needs, has = (f"{each[key] / 2**30:,.1f} GiB" for key in ("needed_bytes", "available_bytes"))
            return f"a {place.replace('gpu', 'GPU')} needs {needs} and has {has}"
    return ""


def check_acceptance(launch: Launch) -> list[str]:
    """accept picks sizes that fit, so any shape serves to check its settings."""
    config = {**launch.study.document["config"], "shape": [8, 8, 8]}
    code, message, _ = plan(launch, config, launch.ranks_per_node)
    if code == InputError.exit_code:
        raise InputError(f"accept can't run, so nothing was submitted: {message}")
    if launch.on_gpus or launch.ranks_per_node * launch.site.cpus_per_rank > 1:
        return []
    return [
        "warning: this tries one core of each node, and no GPU. "
        f'Set "ranks_per_node" or "gpus_per_node" in {launch.folder.site_file}'
    ]


def check_steps(launch: Launch, jobs: list[Job]) -> list[str]:
    """Steps that can't run don't stop the others. Returns the warnings."""
    if launch.study.accept_s:
        return check_acceptance(launch)
    steps = {step.config_name: (job, step) for job in jobs for step in job.steps}
    node_bytes = (
        None if launch.site.machine or launch.on_gpus else scheduler.node_bytes(launch.site.partition)
    )
    faults, remarks = [], []
    for config_name, (job, step) in steps.items():
        ranks = job.nodes * launch.ranks_per_node
        code, message, cases = plan(launch, step.config, ranks)
        if code == InputError.exit_code:
            faults.append(f"{step.title} on {counted(ranks, 'rank')}: {message}")
        elif code not in (0, Error.exit_code):
            return [f"warning: the configs are unchecked, since fftbench can't run here: {message}"]
        if reason := next(
            filter(None, (shortage(case, launch.ranks_per_node, node_bytes) for case in cases)), ""
        ):
            names = [each.name for each in jobs if config_name in (s.config_name for s in each.steps)]
            remarks.append(f"warning: {step.title} won't fit in {', '.join(names)}: {reason}")
    if faults and len(faults) == len(steps):
        raise InputError(f"no step can run, so nothing was submitted. The first is {faults[0]}")
    if not launch.site.machine and not node_bytes:
        remarks.append(f'note: memory is unchecked. For that, set "machine" in {launch.folder.site_file}')
    return [f"warning: this step can't run: {fault}" for fault in faults] + remarks
