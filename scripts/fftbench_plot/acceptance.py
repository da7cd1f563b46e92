"""What `fftbench accept` concluded. The report repeats that, and judges none of its steps again."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from .best import Best, advised_config
from .cases import placement
from .fields import Json, amount, count, disturbance
from .figures import Row
from .verdicts import Finding, judged, read_findings, read_verdict

VERDICT_FILE = "accept.json"


@dataclass(frozen=True)
class Step:
    name: str
    verdict: str  # Or "skipped".
    summary: str
    seconds: float
    file: str


@dataclass(frozen=True)
class Acceptance:
    folder: Path
    verdict: str
    findings: list[Finding]
    busy: bool
    disturbance: float
    ranks: int
    nodes: int
    device: str
    planted_fault: str
    warnings: list[str]
    steps: list[Step]
    best: list[Best]

    @property
    def placement(self) -> str:
        return placement(self.ranks, self.nodes)


def read_step(step: Json) -> Step:
    verdict = "skipped" if step["verdict"] == "skipped" else read_verdict(step)
    seconds = amount(step["seconds"], "seconds")
    return Step(str(step["name"]), verdict, str(step["summary"]), seconds, str(step["file"] or ""))


def read_best(best: Json, document: Json) -> Best:
    time_s = amount(best["time_s"], "time_s", 1e-12)
    return Best(
        problem=f"fft r2c {best['precision']} {document['device']}",
        shape=tuple(count(extent, "shape") for extent in best["shape"]),
        ranks=document["ranks"],
        nodes=document["nodes"],
        config=advised_config(best) | best["settings"],
        time_s=time_s,
        over_defaults=amount(best["default_s"], "default_s") / time_s if best["default_s"] else None,
    )


def read_acceptance(document: Json, source: Path) -> Acceptance:
    return Acceptance(
        folder=source.parent,
        verdict=read_verdict(document),
        findings=read_findings(document),
        busy=bool(document["busy"]),
        disturbance=disturbance(document),
        ranks=count(document["ranks"], "ranks"),
        nodes=count(document["nodes"], "nodes"),
        device=str(document["device"]),
        planted_fault=str(document["inject"] or ""),
        warnings=[str(each) for each in document["warnings"]],
        steps=[read_step(step) for step in document["steps"]],
        best=[read_best(each, document) for each in document["best"]],
    )


def step_rows(acceptance: Acceptance) -> list[Row]:
    return [
        {
            "step": step.name,
            "verdict": judged(step.verdict, step.verdict),
            "outcome": step.summary,
            "took": f"{step.seconds:.0f} s" * (step.seconds >= 0.5),
        }
        for step in acceptance.steps
    ]


def job_rows(acceptances: list[Acceptance]) -> list[Row]:
    """A row for each job, and a column for each step."""
    return [
        {
            "job": each.folder.name,
            "ran on": each.placement,
            "verdict": judged(each.verdict, each.verdict),
            **{step.name: judged(step.verdict, step.verdict) for step in each.steps},
        }
        for each in acceptances
    ]
