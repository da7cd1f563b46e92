"""What opens the report: the verdict, what is wrong, and what to do about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from . import over_time
from .cases import GOOD, Case, counted, grouped, joined
from .links import Survey
from .results import Results
from .suites import Check
from .tables import description
from .text import sentence
from .verdicts import VERDICTS, Finding, gravest, verdict_of

RUN_ALONE = (
    "Run it again on nodes of its own, as with sbatch --exclusive, with a core for each rank and thread."
)
RUN_ACCEPT = "Run fftbench accept on these nodes to judge it."
REPRODUCE = 'The result file has a command that repeats it, under "reproduce".'


def own_cases(results: Results) -> list[Case]:
    """Those that no acceptance has judged."""
    return [case for case in results.cases if not results.acceptance_of(case.source)]


def own_checks(results: Results) -> list[Check]:
    return [check for check in results.checks if not results.acceptance_of(check.case.source)]


def own_surveys(results: Results) -> list[Survey]:
    return [survey for survey in results.surveys if not results.acceptance_of(survey.source)]


def busy_finding(results: Results) -> Iterator[Finding]:
    """One for all the files, since the cause is one."""
    cases, jobs = own_cases(results), [each for each in results.acceptances if each.busy]
    void = [case for case in cases if case.busy]
    surveys = [survey for survey in own_surveys(results) if survey.busy]
    searches = [s for s in results.searches if results.is_void(s) and not results.acceptance_of(s.source)]
    parts = [f"of {len(void)} of {counted(len(cases), 'case')}"] * bool(void)
    parts += ["of the links"] * bool(surveys) + ["of the tuning"] * bool(searches)
    parts += dict.fromkeys(f"with {job.placement}" for job in jobs)
    if parts:
        share = max(each.disturbance for kind in (void, surveys, searches, jobs) for each in kind)
        text = (
            f"The machine was busy: a rank waited for its core up to {share:.0%} of the time, "
            f"so the times {' and '.join(parts)} are void."
        )
        advice = next((each.advice for job in jobs for each in job.findings if each.is_busy), RUN_ALONE)
        yield Finding("inconclusive", text, advice, is_busy=True)


def acceptance_findings(results: Results) -> Iterator[Finding]:
    pairs = [(each, job) for job in results.acceptances for each in job.findings if not each.is_busy]
    for finding, alike in grouped(pairs, lambda pair: pair[0]).items():
        places = " and ".join(dict.fromkeys(job.placement for _, job in alike))
        yield replace(finding, text=f"With {places}: " * (len(results.acceptances) > 1) + finding.text)


def survey_findings(survey: Survey) -> Iterator[Finding]:
    if survey.findings is not None:
        yield from (each for each in survey.findings if not each.is_busy)
    elif survey.slow:
        advice = "Run fftbench links again on idle nodes. If it stays, check the adapters and cables there."
        for cause in survey.causes:
            yield Finding("failed", f"{cause} has slow links to most of its partners.", advice)
        for (sender, receiver), reason in survey.slow.items():
            hosts = f"{survey.hosts[sender]} → {survey.hosts[receiver]}"
            yield Finding(
                "failed", sentence(f"The link {sender} → {receiver} ({hosts}) is slow: {reason}"), advice
            )


def check_findings(checks: list[Check]) -> Iterator[Finding]:
    for source, suite in grouped((check.case for check in checks), lambda case: case.source).items():
        for status, cases in grouped((c for c in suite if c.status != "passed"), lambda c: c.status).items():
            first, verdict = cases[0], verdict_of(status)
            text = f"{Path(source).name}: {len(cases)} of {counted(len(suite), 'check')} {status}"
            text += f". The first is {first.name} ({description(first)}): {first.reason}" * bool(first.reason)
            advice = REPRODUCE if verdict == "failed" else "Remove the cause, and run fftbench verify again."
            yield Finding(verdict, sentence(text), first.advice or advice)


def case_label(case: Case) -> str:
    return joined(over_time.label(case), f"{case.grid} {case.backend}")


def case_findings(repeats: list[Case]) -> Iterator[Finding]:
    """Repeats with the same kind of fault give one finding, in the words of the first."""
    faults: dict[tuple[str, str], list[Finding]] = {}

    def add(kind: str, verdict: str, text: str, advice: str) -> None:
        faults.setdefault((kind, verdict), []).append(Finding(verdict, text, advice))

    for case in repeats:
        if case.status not in (*GOOD, "skipped"):
            add(case.status, "failed", f"{case.status}: {case.reason}", REPRODUCE * (case.status == "failed"))
        if case.busy:
            continue
        if case.status == "inconclusive":
            add(case.status, "inconclusive", case.reason, case.advice)
        if case.slow_ranks:
            ranks = f"slow rank{'s' * (len(case.slow_ranks) > 1)} {', '.join(case.slow_ranks)}"
            add(ranks, "inconclusive", ranks, RUN_ACCEPT)
        if case.spells:
            spells = (f"from {s.start_s:.1f} to {s.end_s:.1f} s, on rank {s.rank}" for s in case.spells)
            add("spell", "inconclusive", f"a slow spell {', and '.join(spells)}", RUN_ACCEPT)
    for first, *others in faults.values():
        often = f" (in {len(others) + 1} of {len(repeats)} runs)" * (len(repeats) > 1)
        yield replace(first, text=sentence(f"{case_label(repeats[0])}{often}: {first.text}"))


def search_findings(results: Results) -> Iterator[Finding]:
    for search in (each for each in results.searches if not results.acceptance_of(each.source)):
        for place in search.wrong:
            text = f"While tuning, {description(place.case)} gave a wrong result."
            yield Finding("failed", text, "Run fftbench verify to see whether the machine is at fault.")
        if not search.winner and not search.wrong:
            yield Finding("inconclusive", "A search validated no candidate.", "Run fftbench tune again.")


def gaps(results: Results) -> Iterator[Finding]:
    """What is not known."""
    told = [job for job in results.acceptances if job.verdict != "passed"]
    if files := [file for file in results.unfinished if results.acceptance_of(file) not in told]:
        text = f"A result is unfinished or missing: {files[0]}" + f" and {len(files) - 1} more" * (
            len(files) > 1
        )
        yield Finding("inconclusive", sentence(text), "See its job's log. Then wait for it, or run it again.")
    if results.bad_input:
        text = 'A file is missing or unreadable: see "Files with problems".'
        yield Finding("inconclusive", text, "Restore it, or run its job again.")
    cases = own_cases(results)
    if unchecked := sum(case.status == "unvalidated" for case in cases):
        text = f"The results of {counted(unchecked, 'case')} were not validated."
        yield Finding("inconclusive", text, 'Run them without validate: "none".')
    ran = any(case.status != "skipped" for case in cases)
    if not (ran or results.acceptances or results.checks or results.surveys or results.searches):
        yield Finding(
            "inconclusive", "Nothing was checked or timed.", "Run fftbench accept to judge the machine."
        )


def findings(results: Results) -> list[Finding]:
    """A busy machine comes first, since it explains much else. Then come the failures."""
    found = [*busy_finding(results), *acceptance_findings(results), *check_findings(own_checks(results))]
    found += [each for survey in own_surveys(results) for each in survey_findings(survey)]
    found += [
        each for alike in grouped(own_cases(results), case_label).values() for each in case_findings(alike)
    ]
    found += [*search_findings(results), *gaps(results)]
    return sorted(dict.fromkeys(found), key=lambda each: (not each.is_busy, -VERDICTS.index(each.verdict)))


def tally(statuses: list[str], noun: str) -> Iterator[str]:
    counts = Counter(statuses)
    if counts["passed"] == len(statuses) > 0:
        yield f"All {counted(len(statuses), noun)} passed." if len(statuses) > 1 else f"The {noun} passed."
    elif statuses:
        yield f"Of {counted(len(statuses), noun)}: {', '.join(f'{n} {s}' for s, n in counts.most_common())}."


def summary(results: Results) -> str:
    """The sentences beside the verdict: how much it rests on."""
    sentences = ["The machine was busy, so times are void." for _ in busy_finding(results)]
    jobs = results.acceptances
    for fault in dict.fromkeys(job.planted_fault for job in jobs if job.planted_fault):
        sentences.append(f'The fault "{fault}" was planted on purpose.')
    if len(jobs) == 1:
        sentences += tally([step.verdict for step in jobs[0].steps], "step")
    else:
        sentences += tally([job.verdict for job in jobs], "job")
    if jobs:
        devices = " and ".join(dict.fromkeys(job.device.upper() for job in jobs))
        sentences.append(f"Tried on the {devices}, with {'up to ' * (len(jobs) > 1)}{jobs[-1].placement}.")
    cases = own_cases(results)
    if all(case.status == "passed" for case in cases) and any(case.busy for case in cases):
        sentences.append("The values were right.")
    else:
        sentences += tally([case.status for case in cases], "case")
    sentences += tally([check.case.status for check in own_checks(results)], "check")
    if surveys := [survey for survey in own_surveys(results) if not survey.busy]:
        slow = sum(len(survey.slow) for survey in surveys)
        links = counted(sum(len(survey.links) for survey in surveys), "link")
        sentences.append(f"Of {links}, {slow or 'none'} {'were' if slow > 1 else 'was'} found slow.")
    if winners := sum(
        bool(each.winner) for each in results.searches if not results.acceptance_of(each.source)
    ):
        sentences.append(f"{counted(winners, 'tuned setting')} passed validation.")
    return " ".join(sentences)


def verdict(results: Results) -> str:
    return gravest(each.verdict for each in findings(results))
