"""The site file: what belongs to a cluster and an account, not to a study."""

from __future__ import annotations

from dataclasses import dataclass, fields
from pathlib import Path

from .program import HOME, find_program
from .settings_file import Settings, read_object


@dataclass(frozen=True)
class Site:
    account: str
    partition: str
    qos: str
    constraint: str
    modules: list[str]
    setup: list[str]  # Shell commands: the only settings that are code.
    gpus_per_node: int
    ranks_per_node: int  # 0: one per GPU, or one.
    cpus_per_rank: int
    mpi: str
    sbatch_options: list[str]
    srun_options: list[str]
    report_options: list[str]
    fftbench: str
    machine: str  # For `fftbench plan --machine`.


def default_site_path() -> Path:
    here = Path("site.json")
    return here if here.exists() else HOME / "slurm/site.json"


def options(settings: Settings, key: str) -> list[str]:
    values = settings.texts(key)
    for value in values:
        if not value.startswith("--") or " " in value.partition("=")[0]:
            raise settings.error(key, f'takes one long option per item, such as "--mem=0", not "{value}"')
    return values


def read_site(path: Path) -> Site:
    document = read_object(path, lambda: find_program(path))
    settings = Settings(path, document, (field.name for field in fields(Site)))
    machine = settings.text("machine")
    return Site(
        account=settings.text("account"),
        partition=settings.text("partition"),
        qos=settings.text("qos"),
        constraint=settings.text("constraint"),
        modules=settings.texts("modules"),
        setup=settings.texts("setup"),
        gpus_per_node=settings.count("gpus_per_node", 0, minimum=0),
        ranks_per_node=settings.count("ranks_per_node", 0),
        cpus_per_rank=settings.count("cpus_per_rank", 1),
        mpi=settings.text("mpi", "auto"),
        sbatch_options=options(settings, "sbatch_options"),
        srun_options=options(settings, "srun_options"),
        report_options=options(settings, "report_options"),
        fftbench=find_program(path, settings.text("fftbench")),
        machine=str(path.absolute().parent / machine) if (path.parent / machine).is_file() else machine,
    )
