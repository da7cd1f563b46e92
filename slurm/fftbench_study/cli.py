"""The command line."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import sys
import time
from dataclasses import replace
from pathlib import Path

from . import scheduler, submission
from .checks import check_steps
from .errors import Error, InputError
from .folder import Folder, write_json
from .job_scripts import Launch
from .site import default_site_path, read_site
from .status import outcomes, print_status, wait_for_jobs
from .study import ACCEPT_S, Job, Study, checked_time, make_study, read_study, site_program


def hint(command: str, folder: Folder) -> str:
    return shlex.join([sys.argv[0], command, str(folder.path)])


def make_launch(study: Study, folder: Folder) -> Launch:
    if not str(folder.path).isprintable():
        raise InputError(
            f"sbatch can't take the control characters in {str(folder.path)!r}; use another folder"
        )
    site = read_site(Path(folder.site_file))
    site = replace(
        site,
        gpus_per_node=study.resources.get("gpus_per_node", site.gpus_per_node),
        ranks_per_node=study.resources.get("ranks_per_node", site.ranks_per_node),
        cpus_per_rank=study.resources.get("cpus_per_rank", site.cpus_per_rank),
    )
    plugin = (os.environ.get("SLURM_MPI_TYPE") or "auto") if site.mpi == "auto" else site.mpi
    return Launch(study, site, folder, plugin)


def submit(launch: Launch, jobs: list[Job], queue: dict[str, str]) -> None:
    folder = launch.folder
    try:
        submission.submit(launch, jobs, queue)
    except Error as error:
        advice = (
            f"Mend {folder.site_file} or {folder.path / 'study.json'}, then run: {hint('resubmit', folder)}"
        )
        raise Error(f"{error}\n{advice}") from None
    print(f"Follow it with: {hint('status', folder)} --wait")


def start_study(study: Study, arguments: argparse.Namespace) -> int:
    stem = re.sub(r"[^\w.-]+", "-", study.name).strip("-.")[:60] or "study"
    path = (arguments.output or Path("studies") / f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}").resolve()
    folder = Folder(path, os.getcwd(), os.path.abspath(arguments.site or default_site_path()))
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} is in use. Choose another --output, or run: {hint('resubmit', folder)}")
    launch = make_launch(study, folder)
    warnings = check_steps(launch, study.jobs)
    if arguments.dry_run:
        submission.show(launch, study.jobs, warnings)
        return 0
    submission.warn(warnings)
    queue = scheduler.queue()  # Without SLURM, this fails before there is a folder.
    path.mkdir(parents=True, exist_ok=True)
    write_json(path / "study.json", study.document)
    folder.save()
    submit(launch, study.jobs, queue)
    return 0


def start(arguments: argparse.Namespace) -> int:
    return start_study(read_study(arguments.study, arguments.site), arguments)


def accept(arguments: argparse.Namespace) -> int:
    if arguments.budget < 1:
        raise InputError("--budget takes 1 second or more")
    document = {"nodes": ",".join(arguments.nodes).replace(",", " ").split(), "accept": arguments.budget}
    return start_study(make_study(Path("accept"), document, site_program(arguments.site)), arguments)


def status(arguments: argparse.Namespace) -> int:
    folder = Folder.load(arguments.folder)
    if arguments.wait:
        wait_for_jobs(folder)
    try:
        queue = scheduler.queue()
    except Error as error:
        print(f"Judging by the result files alone, since {error}", file=sys.stderr)
        queue = {}
    code = print_status(read_study(folder.path / "study.json", Path(folder.site_file)), folder, queue)
    if code:
        print(f"Run what didn't pass again with: {hint('resubmit', folder)}")
    return code


def resubmit(arguments: argparse.Namespace) -> int:
    folder = Folder.load(arguments.folder)
    if arguments.site:
        folder.site_file = os.path.abspath(arguments.site)
    study = read_study(folder.path / "study.json", Path(folder.site_file))
    if arguments.time:
        study = replace(study, time=checked_time(arguments.time, "--time"))
    queue = scheduler.queue()
    again = ["failed", "inconclusive"] + ["skipped"] * arguments.skipped
    jobs = []
    for job in study.jobs:
        steps = [step for step, each in zip(job.steps, outcomes(job, folder)) if each.state in again]
        if steps and folder.last_id(job.name) not in queue:
            jobs.append(replace(job, steps=steps))
    if not jobs and (folder.last_id("report") in queue or (folder.path / "report/report.html").exists()):
        print("Nothing to resubmit.")
        return 0
    launch = make_launch(study, folder)
    warnings = check_steps(launch, jobs)
    if arguments.dry_run:
        submission.show(launch, jobs, warnings)
    else:
        submission.warn(warnings)
        submit(launch, jobs, queue)
    return 0


def cancel(arguments: argparse.Namespace) -> int:
    folder = Folder.load(arguments.folder)
    queue = scheduler.queue()
    # The report goes first, or the end of the others would start it.
    job_ids = [folder.last_id(name) for name in sorted(folder.job_ids, key=lambda name: name != "report")]
    job_ids = [job_id for job_id in job_ids if job_id in queue]
    scheduler.cancel(job_ids)
    print(f"Cancelled {len(job_ids)} jobs.")
    return 0


COMMANDS = {
    "start": (start, "submit a study's jobs, and a last one that draws the report (the default)"),
    "accept": (accept, "submit `fftbench accept` at each node count, and a last job that draws one report"),
    "status": (status, "show each job's state; exit 1 if any failed, or else 4 if any is inconclusive"),
    "resubmit": (resubmit, "submit again only the steps that failed or are inconclusive, and the report"),
    "cancel": (cancel, "cancel the jobs that haven't ended"),
}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Runs fftbench on SLURM at several node counts: an acceptance, or a scaling study.",
        epilog="Example: %(prog)s accept --nodes 1,2,4 --dry-run. docs/slurm.md has the keys.",
    )
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, (_, summary) in COMMANDS.items():
        command = subparsers.add_parser(name, help=summary, description=summary)
        if name == "start":
            command.add_argument("study", type=Path, help="the study's JSON file")
        elif name == "accept":
            command.add_argument("--nodes", nargs="+", required=True, help="the node counts, such as 1,2,4")
            command.add_argument(
                "--budget", type=int, default=ACCEPT_S, help=f"seconds for each of them (default: {ACCEPT_S})"
            )
        else:
            command.add_argument("folder", type=Path, help="the study's folder")
        if name in ("start", "accept"):
            command.add_argument("--output", type=Path, help="its folder (default: studies/NAME-DATE-TIME)")
        if name == "status":
            command.add_argument("--wait", action="store_true", help="first wait for the jobs and the report")
        if name in ("start", "accept", "resubmit"):
            default = "the one used before" if name == "resubmit" else "./site.json, else slurm/site.json"
            command.add_argument("--site", type=Path, help=f"the site file (default: {default})")
            command.add_argument("--dry-run", action="store_true", help="only check and print the jobs")
        if name == "resubmit":
            command.add_argument("--time", help="another time limit for these jobs")
            command.add_argument("--skipped", action="store_true", help="run the skipped steps again too")
    return parser


def main(argv: list[str]) -> int:
    if argv and argv[0] not in (*COMMANDS, "-h", "--help"):
        argv = ["start", *argv]
    parser = make_parser()
    arguments = parser.parse_args(argv)
    try:
        return COMMANDS[arguments.command][0](arguments)
    except (Error, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return error.exit_code if isinstance(error, Error) else Error.exit_code
    except KeyboardInterrupt:
        print(f"{parser.prog}: interrupted. Jobs that were submitted go on", file=sys.stderr)
        return 130
