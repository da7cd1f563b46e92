"""A study's folder, and its record of what was submitted."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import InputError
from .settings_file import read_object
from .study import Step

RECORD = "submissions.json"


def write_json(path: Path, document: Any) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(document, indent=2) + "\n")
    draft.replace(path)


@dataclass
class Folder:
    path: Path
    working_directory: str  # Where the config's relative paths start.
    site_file: str
    job_ids: dict[str, list[str]] = field(default_factory=dict)  # By job name, oldest first.
    results: list[str] = field(default_factory=list)  # So that the report can name those that are missing.

    @staticmethod
    def load(path: Path) -> Folder:
        if not (path / RECORD).is_file():
            raise InputError(f"{path} is not a study's folder: it has no {RECORD}")
        record = read_object(path / RECORD)
        try:
            job_ids = {name: [str(each) for each in ids] for name, ids in record["job_ids"].items()}
            places = str(record["working_directory"]), str(record["site_file"])
            return Folder(path.resolve(), *places, job_ids, list(record.get("results", [])))
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"{path / RECORD} is damaged; start the study again in a new folder") from None

    def save(self) -> None:
        record = {"working_directory": self.working_directory, "site_file": self.site_file}
        write_json(self.path / RECORD, {**record, "job_ids": self.job_ids, "results": self.results})

    def last_id(self, job_name: str) -> str:
        return (self.job_ids.get(job_name) or [""])[-1]

    def script(self, job_name: str) -> Path:
        return self.path / "jobs" / f"{job_name}.sh"

    def ranks(self, job_name: str) -> int | None:
        """Those that the job's script, as last submitted, asks srun for."""
        script = self.script(job_name)
        text = script.read_text(encoding="utf-8", errors="replace") if script.is_file() else ""
        counts = re.findall(r"^ *srun .*--ntasks=([0-9]+)", text, re.MULTILINE)
        return int(counts[0]) if counts else None

    def log(self, job_name: str) -> Path:
        return self.path / "logs" / f"{job_name}-{self.last_id(job_name)}.log"

    def result(self, step: Step) -> Path:
        return (
            self.path
            / "results"
            / (f"{step.name}/accept.json" if step.is_acceptance else f"{step.name}.json")
        )

    def set_aside(self, step: Step, job_id: str) -> None:
        """What an earlier attempt left must not pass for the next one's."""
        for suffix in ("", ".json", ".json.fftbench-journal"):
            if (path := self.path / "results" / f"{step.name}{suffix}").exists():
                path.replace(self.path / "logs" / f"{step.name}-{job_id}{suffix}")

    def queued(self, queue: dict[str, str]) -> dict[str, str]:
        """The state of each job that hasn't ended, by its name."""
        return {name: queue[self.last_id(name)] for name in self.job_ids if self.last_id(name) in queue}
