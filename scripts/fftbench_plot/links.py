"""What `fftbench links` wrote, and its matrices."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .cases import counted, joined
from .fields import Json, amount, disturbance, resolved
from .figures import Figure, MatrixPanel, Unit
from .verdicts import Finding, read_findings

MOST_ROWS = 64


@dataclass(frozen=True)
class Link:
    ranks: tuple[int, int]  # The sender and the receiver.
    kind: str
    bytes_per_s: float
    latency_s: float


@dataclass(frozen=True)
class Survey:
    source: str
    setting: str  # The device and the backend.
    node_of_rank: list[int]
    hosts: list[str]  # By rank.
    links: list[Link]
    outliers: dict[tuple[int, int], str]  # With their reasons.
    causes: list[str]  # The slow nodes and ranks.
    findings: list[Finding] | None  # Release 1.0 wrote none.
    disturbance: float
    busy: bool = False  # Its times are void.

    @property
    def slow(self) -> dict[tuple[int, int], str]:
        """The outliers that a busy machine can't explain."""
        return {} if self.busy and self.findings is None else self.outliers


def read_hosts(document: Json, node_of_rank: list[int], environment: Json) -> list[str]:
    by_node = environment["hosts"]
    if len(by_node) != max(node_of_rank) + 1:
        by_node = [f"node {node}" for node in range(max(node_of_rank) + 1)]
    hosts = [str(host) for host in document.get("hosts") or (by_node[node] for node in node_of_rank)]
    if len(hosts) != len(node_of_rank):
        raise ValueError("it has not one host for each rank")
    return hosts


def read_survey(document: Json, source: Path, environment: Json) -> Survey:
    node_of_rank = [int(amount(node, "node_of_rank")) for node in document["node_of_rank"]]
    if max(node_of_rank) >= len(node_of_rank):
        raise ValueError("it has more nodes than ranks")
    hosts = read_hosts(document, node_of_rank, environment)

    def ranks(link: Json) -> tuple[int, int]:
        if not 0 <= min(link["from"], link["to"]) <= max(link["from"], link["to"]) < len(node_of_rank):
            raise ValueError("a link has a rank outside the job")
        return int(link["from"]), int(link["to"])

    links = [
        Link(
            ranks(each),
            str(each["kind"]),
            amount(each["bandwidth_bytes_per_s"], "bandwidth_bytes_per_s", 1e-9),
            amount(each["latency_s"], "latency_s", 1e-12),
        )
        for each in document["links"]
    ]
    if not links:
        raise ValueError("it has no link")
    return Survey(
        source=str(source),
        setting=resolved(document, "device", "backend"),
        node_of_rank=node_of_rank,
        hosts=hosts,
        links=links,
        outliers={ranks(each): str(each["reason"]) for each in document["outliers"]},
        causes=[f"The node {node}" for node in document["slow_nodes"]]
        + [f"Rank {rank} on {hosts[rank]}" for rank in document["slow_ranks"]],
        findings=read_findings(document) if "verdict" in document else None,
        disturbance=disturbance(document),
    )


def matrices(survey: Survey) -> list[MatrixPanel]:
    """A large job is drawn by node, or by group of nodes. A cell then shows its worst link."""
    ranks, nodes = len(survey.node_of_rank), max(survey.node_of_rank) + 1
    group = -(-nodes // MOST_ROWS)
    member = (
        "rank" if ranks <= MOST_ROWS or nodes == 1 else "node" if group == 1 else f"group of {group} nodes"
    )
    row = list(range(ranks)) if member == "rank" else [node // group for node in survey.node_of_rank]
    rates: dict[tuple[int, int], float] = {}
    latencies: dict[tuple[int, int], float] = {}
    for link in survey.links:
        cell = row[link.ranks[0]], row[link.ranks[1]]
        rates[cell] = min(rates.get(cell, link.bytes_per_s), link.bytes_per_s)
        latencies[cell] = max(latencies.get(cell, 0), link.latency_s)
    title = joined(survey.setting, f"{counted(ranks, 'rank')} on {counted(nodes, 'node')}")
    title += " (busy, so void)" * survey.busy
    outliers = {(row[sender], row[receiver]) for sender, receiver in survey.slow}
    first_hosts = dict(reversed(list(zip(row, survey.hosts))))
    names = [first_hosts.get(index, "") + f": {index}" * (member == "rank") for index in range(max(row) + 1)]
    kinds: list[tuple[str, Unit, dict[tuple[int, int], float]]] = [
        ("bandwidth", "bandwidth", rates),
        ("latency", "seconds", latencies),
    ]
    return [
        MatrixPanel(title, member, name, unit, cells, outliers, names) for name, unit, cells in kinds if cells
    ]


def link_matrix(surveys: list[Survey]) -> Figure:
    caption = "The darker, the worse. A slow link is framed, and a pair that was not measured is white."
    figure = Figure("links", "Links", caption, "the output of fftbench links")
    for survey in surveys:
        figure.panels += matrices(survey)
        figure.rows += [
            {
                "from": link.ranks[0],
                "to": link.ranks[1],
                "from_host": survey.hosts[link.ranks[0]],
                "to_host": survey.hosts[link.ranks[1]],
                "kind": link.kind,
                "bandwidth_bytes_per_s": link.bytes_per_s,
                "latency_s": link.latency_s,
                "outlier": link.ranks in survey.slow,
                "busy": survey.busy,
                "file": survey.source,
            }
            for link in survey.links
        ]
    return figure
