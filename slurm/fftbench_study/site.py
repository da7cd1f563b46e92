"""The site file: what belongs to a cluster and an account, not to a study."""

from __future__ import annotations

import os
import shutil
from dataclasses import dataclass, fields
from pathlib import Path

from .errors import InputError
from .settings_file import Settings

# The checkout, or share/fftbench of an installation.
HOME = Path(__file__).resolve().parents[2]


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


def default_site_path() -> Path:
    here = Path("site.json")
    return here if here.exists() else HOME / "slurm/site.json"


def options(settings: Settings, key: str) -> list[str]:
    values = settings.texts(key)
    for value in values:
        if not value.startswith("--") or " " in value.partition("=")[0]:
            raise settings.error(key, f'takes one long option per item, such as "--mem=0", not "{value}"')
    return values


def find_program(settings: Settings) -> str:
    """A path in the site file starts at that file's folder."""
    named = os.path.expanduser(settings.text("fftbench"))
    if named and "/" not in named:
        return named  # A module may put it on PATH.
    if named:
        candidates = [os.path.abspath(settings.path.parent / named)]
    elif "FFTBENCH" in os.environ:
        candidates = [os.environ["FFTBENCH"]]
    else:
        candidates = [str(HOME / "build/fftbench"), str(HOME.parent.parent / "bin/fftbench"), "fftbench"]
    for candidate in candidates:
        if found := shutil.which(candidate):
            return os.path.abspath(found)
    raise InputError(
        f'{candidates[0]} is not there to run. Build it, or set "fftbench" to its path in {settings.path}'
    )


def read_site(path: Path) -> Site:
    settings = Settings(path, (field.name for field in fields(Site)))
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
        fftbench=find_program(settings),
    )
