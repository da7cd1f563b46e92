"""The text of the batch scripts. Every name and path is quoted for whichever of sbatch and bash reads it."""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import dataclass

from .folder import Folder
from .program import HOME
from .site import Site
from .study import Job, Study


@dataclass(frozen=True)
class Launch:
    """All that the scripts depend on. The site has the study's overrides applied."""

    study: Study
    site: Site
    folder: Folder
    mpi_plugin: str  # "auto" leaves the choice to the job.

    @property
    def ranks_per_node(self) -> int:
        return self.site.ranks_per_node or self.site.gpus_per_node or 1

    @property
    def on_gpus(self) -> bool:
        device = self.study.document["config"].get("device")
        return self.site.gpus_per_node > 0 and str(device).lower() != "cpu"


def directive(option: str) -> str:
    """sbatch has its own quoting: a backslash escapes, also within double quotes."""
    name, equals, value = option.partition("=")
    if not re.fullmatch(r"[\w./:,%=+-]*", value, re.ASCII):
        value = '"' + re.sub(r'(["\\])', r"\\\1", value) + '"'
    return f"#SBATCH {name}{equals}{value}"


def preamble(launch: Launch, name: str, options: list[str]) -> list[str]:
    site = launch.site
    logs = str(launch.folder.path / "logs")
    # In SLURM's file patterns a percent sign can be escaped, but a backslash can't.
    own_log = "\\" in logs
    named = {
        "job-name": f"{launch.study.name}-{name}",
        "output": "/dev/null" if own_log else f"{logs.replace('%', '%%')}/{name}-%j.log",
        "account": site.account,
        "partition": site.partition,
        "qos": site.qos,
    }
    options = [f"--{key}={value}" for key, value in named.items() if value] + options
    lines = ["#!/bin/bash", *map(directive, options), ""]
    lines.append(f"study={shlex.quote(str(launch.folder.path))}")
    if own_log:
        lines.append(f'exec > "$study/logs/{name}-$SLURM_JOB_ID.log" 2>&1')
    lines.append(f"cd {shlex.quote(launch.folder.working_directory)} || exit 3")
    if site.modules:
        lines.append("type module > /dev/null 2>&1 || source /etc/profile")
    lines += [f"module load {shlex.quote(module)} || exit 3" for module in site.modules]
    lines += [f"eval {shlex.quote(command)} || exit 3" for command in site.setup]
    return lines


def plugin_choice(program: str) -> list[str]:
    """As in job.sbatch. It is made in the job, since the program may run only with the job's modules."""
    return [
        f"plugin=$({shlex.quote(program)} --version | sed -n 's/^ *srun *--mpi=//p')",
        r"if [[ -z $SLURM_MPI_TYPE && -n $plugin && ! $(scontrol show config) =~ MpiDefault\ *=\ *$plugin &&",
        '  $(srun --mpi=list 2>&1) == *"$plugin"* ]]; then',
        "  export SLURM_MPI_TYPE=$plugin",
        "fi",
    ]


def plain_steps(job: Job) -> list[str]:
    return [
        "run() {",
        '  echo "== $2"',
        '  start --config "$study/configs/$1.json" --output "$study/results/$2.json" || status=$?',
        "}",
        *(f"run {step.config_name} {step.name}" for step in job.steps),
    ]


def tuned_steps(launch: Launch, job: Job) -> list[str]:
    """Where nothing can run, the plain config records why. A wrong result in the search fails the step."""
    lines = [
        'mkdir -p "$study/tuned"',
        "run() {",
        '  echo "== $2"',
        f'  start tune --budget {launch.study.tune_s} --config "$study/configs/$1.json" \\',
        '    --output "$study/tuned/$2.json" --ranking "$study/tuned/$2-ranking.json"',
        "  case $? in",
        '    0) start --config "$study/tuned/$2.json" --set "name=$3" --output "$study/results/$2.json" ;;',
        '    2 | 3) start --config "$study/configs/$1.json" --output "$study/results/$2.json" ;;',
        "    *) false ;;",
        "  esac || status=$?",
        "}",
    ]
    for step in job.steps:
        (backend,) = step.config["sweep"]["backend"]
        name = f"{launch.study.name}, {f'{backend} ' * (backend != 'auto')}tuned"
        lines.append(f"run {step.config_name} {step.name} {shlex.quote(json.dumps(name))}")
    return lines


def acceptance_steps(launch: Launch, job: Job) -> list[str]:
    (step,) = job.steps
    settings = (f"--set={key}={json.dumps(value)}" for key, value in step.config.items())
    command = shlex.join(["accept", f"--budget={launch.study.accept_s}", *settings])
    return [f'start {command} --output "$study/results/{step.name}" || status=$?']


def steps(launch: Launch, job: Job) -> list[str]:
    if launch.study.accept_s:
        return acceptance_steps(launch, job)
    return tuned_steps(launch, job) if launch.study.tune_s else plain_steps(job)


def job_script(launch: Launch, job: Job) -> str:
    site = launch.site
    layout = [f"--ntasks-per-node={launch.ranks_per_node}", f"--cpus-per-task={site.cpus_per_rank}"]
    options = [f"--nodes={job.nodes}", *layout, f"--time={launch.study.time}"]
    if site.gpus_per_node:
        # Not --gpus-per-task, which hides a node's other GPUs, and with them CUDA IPC and NVLink.
        options.append(f"--gpus-per-node={site.gpus_per_node}")
    if site.constraint:
        options.append(f"--constraint={site.constraint}")

    # srun doesn't inherit --cpus-per-task in SLURM 22.05 and 23.02.
    srun = ["srun", "--kill-on-bad-exit=1", f"--ntasks={job.nodes * launch.ranks_per_node}", *layout]
    if launch.mpi_plugin not in ("", "auto"):
        srun.append(f"--mpi={launch.mpi_plugin}")
    required = " --require gpu" * launch.on_gpus

    lines = [
        *preamble(launch, job.name, options + site.sbatch_options),
        "",
        *(plugin_choice(site.fftbench) if launch.mpi_plugin == "auto" else []),
        "export FFTBENCH_ONE_WORLD=1",
        "status=0",
        "start() {",
        f"  {shlex.join(srun + site.srun_options)} \\",
        f'    {shlex.quote(site.fftbench)} "$@"{required}',
        "}",
        *steps(launch, job),
        "exit $status",
    ]
    return "\n".join(lines) + "\n"


def report_script(launch: Launch) -> str:
    options = ["--nodes=1", "--ntasks=1", "--time=00:10:00", *launch.site.report_options]
    title = [f"--title={launch.study.name}"] * (launch.study.name != "accept")
    plot = shlex.join([str(HOME / "scripts/plot"), *title])
    lines = [*preamble(launch, "report", options), f'{plot} "$study" --output "$study/report"']
    return "\n".join(lines) + "\n"
