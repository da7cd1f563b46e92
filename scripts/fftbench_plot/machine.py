"""The machine that the results come from: their environments, and what `fftbench info` wrote."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from itertools import groupby

from .case_reader import hardware
from .cases import counted, grouped, joined, placement
from .fields import Json, count, resolved
from .figures import Row

MOST_NAMED = 8
JOB_KEYS = ("date", "hosts", "slurm", "devices", "cuda_aware_mpi")  # They differ between one machine's jobs.


@dataclass(frozen=True)
class Info:
    hosts: list[Row]
    backends: list[Row]
    warnings: list[str]


def read_environment(document: Json) -> Json:
    environment = dict(document.get("environment") or {})
    lists = {key: [str(each) for each in environment.get(key) or []] for key in ("hosts", "devices")}
    return environment | lists | {"slurm": dict(environment.get("slurm") or {})}


def read_info(document: Json) -> Info:
    job = placement(count(document["ranks"], "ranks"), count(document["nodes"], "nodes"))
    layouts = {
        host: (
            len(ranks),
            "; ".join(dict.fromkeys(str(rank["cores"]) for rank in ranks)),
            joined(*(f"{len(set(ids))} × {name}" for name, ids in gpu_ids(ranks).items())) or "none",
        )
        for host, ranks in grouped(document["per_rank"], lambda rank: str(rank["host"])).items()
    }
    hosts: list[Row] = [
        {"ran on": job, "hosts": host_ranges(alike), **dict(zip(("ranks on each", "cores", "GPUs"), layout))}
        for layout, alike in grouped(layouts, layouts.__getitem__).items()
    ]
    backends: list[Row] = []
    for name, device in document["devices"].items():
        states = device["backends"] if device["usable"] else {"all": device}
        for reason, alike in grouped(states.items(), lambda each: each[1].get("reason")).items():
            names, state = joined(*(each for each, _ in alike)), f"unusable: {reason}" if reason else "usable"
            backends.append({"ran on": job, "device": name, "backends": names, "state": state})
    return Info(hosts, backends, [str(each) for each in document["warnings"]])


def gpu_ids(ranks: list[Json]) -> dict[str, list[str]]:
    models = grouped((rank["gpu"] for rank in ranks if rank["gpu"]), lambda gpu: str(gpu["name"]))
    return {name: [str(gpu["uuid"]) for gpu in gpus] for name, gpus in models.items()}


def host_ranges(hosts: list[str]) -> str:
    """As SLURM writes them: node[01-04,07]."""
    parts = [re.split(r"([0-9]{1,9})(?=[^0-9]*$)", host, maxsplit=1) for host in dict.fromkeys(hosts)]
    names = []
    for affixes, alike in sorted(grouped(parts, lambda each: tuple(each[::2])).items()):
        if len(alike) == 1:
            names.append("".join(alike[0]))
            continue
        numbers = enumerate(sorted((each[1] for each in alike), key=int))
        runs = [[text for _, text in run] for _, run in groupby(numbers, lambda n: int(n[1]) - n[0])]
        names.append(f"[{','.join(run[0] + f'-{run[-1]}' * (len(run) > 1) for run in runs)}]".join(affixes))
    return joined(*names[:MOST_NAMED]) + ", …" * (len(names) > MOST_NAMED)


def distinct(texts: list[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, texts)))


def period(environments: list[Json]) -> str:
    dates = sorted(str(each["date"])[:16].replace("T", " ") for each in environments if each.get("date"))
    if not dates:
        return ""
    first, last = dates[0], dates[-1]
    return first + f" to {last.removeprefix(first[:11])}" * (last != first) + " UTC"


def key_facts(environments: list[Json]) -> dict[str, str]:
    """For the top of the report."""
    hosts = list(dict.fromkeys(host for each in environments for host in each["hosts"]))
    cluster, partition = (
        distinct([str(each["slurm"].get(key) or "") for each in environments])
        for key in ("cluster", "partition")
    )
    nodes = f"{counted(len(hosts), 'node')}: {host_ranges(hosts)}" * bool(hosts)
    gpus = [hardware("gpu", each) for each in environments]
    facts = {
        "Machine": joined(cluster, f"partition {partition}" * bool(partition), nodes),
        "Processors": distinct(gpus + [resolved(each, "cpu") for each in environments]),
        "Software": distinct(
            [f"fftbench {each['fftbench']}" for each in environments if "fftbench" in each]
            + [resolved(each, "mpi") for each in environments]
        ),
        "Date": period(environments),
    }
    return {name: text for name, text in facts.items() if text}


def environment_tables(environments: list[Json]) -> list[list[Row]]:
    """One for each machine and build, however many jobs ran on it."""

    def text(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    def lasting(environment: Json) -> tuple[tuple[str, str], ...]:
        return tuple((key, text(value)) for key, value in environment.items() if key not in JOB_KEYS)

    tables: list[list[Row]] = []
    for facts, alike in grouped(environments, lasting).items():
        job_ids = [str(each["slurm"]["job_id"]) for each in alike if "job_id" in each["slurm"]]
        merged = {
            "hosts": host_ranges([host for each in alike for host in each["hosts"]]),
            "devices": distinct([device for each in alike for device in each["devices"]]),
            "date": period(alike),
            "SLURM jobs": host_ranges(job_ids).strip("[]"),
            **dict(facts),
            "cuda_aware_mpi": text(any(each.get("cuda_aware_mpi") for each in alike)),
        }
        tables.append([{"key": key, "value": value} for key, value in merged.items() if value])
    return tables
