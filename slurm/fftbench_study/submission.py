"""Writes and submits a study's jobs, or only shows them."""

from __future__ import annotations

import sys

from . import scheduler
from .checks import counted
from .folder import write_json
from .job_scripts import Launch, job_script, report_script
from .study import Job


def warn(warnings: list[str]) -> None:
    sys.stdout.flush()
    for warning in warnings:
        print(warning, file=sys.stderr)


def scripts(launch: Launch, jobs: list[Job]) -> dict[str, str]:
    return {**{job.name: job_script(launch, job) for job in jobs}, "report": report_script(launch)}


def show(launch: Launch, jobs: list[Job], warnings: list[str]) -> None:
    for name, text in scripts(launch, jobs).items():
        print(f"--- jobs/{name}.sh\n{text}")
    for job in jobs:
        ranks = counted(job.nodes * launch.ranks_per_node, "rank")
        print(f"{job.name}: {ranks}, {launch.study.time}: {', '.join(step.title for step in job.steps)}")
    warn(warnings)
    print(f"Dry run: nothing was written to {launch.folder.path}, and no job was submitted.")


def submit(launch: Launch, jobs: list[Job], queue: dict[str, str]) -> None:
    """The report waits for these jobs, and for the study's others that are in the queue."""
    folder = launch.folder
    for name in ("configs", "jobs", "logs", "results"):
        (folder.path / name).mkdir(exist_ok=True)
    for job in jobs:
        for step in job.steps:
            write_json(folder.path / "configs" / f"{step.config_name}.json", step.config)
    folder.results = [
        str(folder.result(step).relative_to(folder.path)) for job in launch.study.jobs for step in job.steps
    ]

    awaited = [folder.last_id(job.name) for job in launch.study.jobs if folder.last_id(job.name) in queue]
    steps = {job.name: job.steps for job in jobs}
    for name, text in scripts(launch, jobs).items():
        earlier_id = folder.last_id(name)
        for step in steps.get(name, []):
            folder.set_aside(step, earlier_id)
        if earlier_id in queue:  # Only the report can be.
            scheduler.cancel([earlier_id])
        script = folder.script(name)
        script.write_text(text, encoding="utf-8")
        # Acceptance jobs take turns, or they would measure each other's traffic.
        job_id = scheduler.submit(script, after=awaited if name == "report" or launch.study.accept_s else [])
        awaited.append(job_id)
        folder.job_ids.setdefault(name, []).append(job_id)
        folder.save()
        print(f"Submitted {name} as job {job_id}")
