"""Finds and reads result files. One that is damaged or foreign is named, and gives no case at all."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from .acceptance import VERDICT_FILE, Acceptance, read_acceptance
from .case_reader import read_case
from .cases import Case, common_settings, joined, told_apart
from .fields import Json
from .journal import read_document
from .links import Survey, read_survey
from .machine import Info, read_environment, read_info
from .rankings import Search, read_search
from .suites import Check, groups_of, read_check
from .verdicts import BUSY_SHARE

STUDY_RECORD = "submissions.json"
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


class ForeignError(Exception):
    pass


@dataclass
class Results:
    acceptances: list[Acceptance] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    surveys: list[Survey] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    infos: list[Info] = field(default_factory=list)
    environments: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # On files that were left out, or are unfinished.
    common_settings: str = ""  # Those of every case, which no label needs.
    bad_input: bool = False
    unfinished: list[str] = field(default_factory=list)  # Files, those that a study lacks too.

    @property
    def is_empty(self) -> bool:
        return not (
            self.acceptances or self.cases or self.checks or self.surveys or self.searches or self.infos
        )

    def acceptance_of(self, source: str) -> Acceptance | None:
        """The one that has judged this file."""
        return next((each for each in self.acceptances if each.folder == Path(source).parent), None)

    def is_void(self, part: Case | Survey | Search) -> bool:
        """Whether its times were taken on a busy machine."""
        acceptance = self.acceptance_of(part.source)
        return part.disturbance > BUSY_SHARE or bool(acceptance and acceptance.busy)


def read_cases(document: Json, path: Path, environment: Json, results: Results) -> None:
    cases = document["cases"]
    if not isinstance(cases, list):
        raise ValueError("its cases are not a list")
    checks = [read_check(case, group, path, environment) for case, group in zip(cases, groups_of(cases))]
    results.cases += [
        read_case(case, path, environment) for case in cases if not checks or case.get("burn_in")
    ]
    results.checks += checks


def read_file(path: Path, results: Results) -> None:
    document = read_document(path)
    keys = set(document) if isinstance(document, dict) else set()
    if "machine" in keys or not keys & {"schema_version", "searches", "per_rank"}:
        raise ForeignError("it is not an fftbench result; give the file that --output wrote")
    if "regressions" in keys:
        raise ForeignError("it is a comparison; give the results that were compared")
    if document.get("schema_version", 1) != 1:
        raise ValueError(f"its schema_version is {document['schema_version']!r}, and this script reads 1")
    environment = read_environment(document)
    if document.get("command") == "accept":
        results.acceptances.append(read_acceptance(document, path))
    elif "links" in keys:
        results.surveys.append(read_survey(document, path, environment))
    elif "searches" in keys:
        results.searches += [read_search(search, path) for search in document["searches"]]
    elif "per_rank" in keys:
        results.infos.append(read_info(document))
    else:
        read_cases(document, path, environment, results)
    results.environments += [environment] * ("environment" in keys)
    if not document.get("complete", True):
        results.unfinished.append(str(path))
        results.notes.append(f"{path}: its job has not finished, or was stopped, so cases may be missing")


def note_missing(paths: list[Path], results: Results) -> None:
    for path in (path for path in paths if not path.exists()):
        results.unfinished.append(str(path))
        results.notes.append(f"{path}: missing, since its job has not run, or was stopped")


def is_verdict_file(path: Path) -> bool:
    """A user's own result or study may have that name too."""
    try:
        return path.name == VERDICT_FILE and read_document(path).get("command") == "accept"
    except (OSError, *DAMAGE):
        return False


def files_in(path: Path, results: Results) -> list[Path]:
    """The folders of a study and of accept also hold configs and earlier results, which are passed over."""
    if is_verdict_file(path):
        path = path.parent
    if not path.is_dir():
        return [path]
    if (path / STUDY_RECORD).is_file():
        try:
            note_missing(
                [path / name for name in read_document(path / STUDY_RECORD).get("results", [])], results
            )
        except (OSError, *DAMAGE):
            return [path / STUDY_RECORD]  # To be named as damaged.
        return files_in(path / "results", results) if (path / "results").is_dir() else []
    files = sorted(each for each in path.glob("*.[jJ][sS][oO][nN]") if each.is_file())
    if is_verdict_file(path / VERDICT_FILE):
        return [file for file in files if not file.name.startswith("best-")]
    folders = sorted(each for each in path.glob("*") if each.is_dir() and not each.is_symlink())
    if (path / VERDICT_FILE).exists():  # It may be damaged.
        folders = [each for each in folders if not each.name.startswith("earlier")]
    return files + [file for folder in folders for file in files_in(folder, results)]


def read_results(paths: list[Path]) -> Results:
    results = Results()
    files = {file.resolve(): file for path in paths for file in files_in(path, results)}
    for path in files.values():
        try:
            read_file(path, results)
            continue
        except ForeignError as error:
            reason = str(error)
            results.bad_input |= path in paths  # A folder may well hold configs too.
        except OSError as error:
            reason = f"it can't be read: {error.strerror}"
            results.bad_input = True
        except DAMAGE as error:
            detail = f"the field {error} is missing" if isinstance(error, KeyError) else str(error)
            reason = f"it is damaged or not an fftbench result ({detail})"
            results.bad_input = True
        results.notes.append(f"{path}: left out, since {reason}")
    results.acceptances.sort(key=lambda each: each.ranks)
    note_missing(
        [a.folder / step.file for a in results.acceptances for step in a.steps if step.file], results
    )
    results.common_settings = joined(*common_settings(results.cases))
    results.cases = told_apart([replace(case, busy=results.is_void(case)) for case in results.cases])
    results.surveys = [replace(survey, busy=is_busy_survey(survey, results)) for survey in results.surveys]
    results.surveys.sort(key=lambda survey: len(survey.hosts))
    return results


def is_busy_survey(survey: Survey, results: Results) -> bool:
    """Release 1.0's links didn't look at the cores, so the cases beside them must tell."""
    return (
        results.is_void(survey) if survey.findings is not None else any(case.busy for case in results.cases)
    )
