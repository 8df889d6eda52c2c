"""Audit pages: read them, have the workers judge their steps, and settle what rests on what."""

from bisect import bisect_left
from dataclasses import replace
from itertools import islice
from typing import Any

from kenzan.checking.cache import Answers
from kenzan.checking.pool import Failure
from kenzan.checking.reasoning import failed
from kenzan.core.verdict import Finding, Outcome, Report, Verdict
from kenzan.infer.givens import given_block
from kenzan.infer.kinds import Kinds, kinds_of
from kenzan.infer.notes import Link, Notes, read_notes
from kenzan.syntax.source import Source

JUDGE = "kenzan.infer.verdicts.judge_links"
BATCH = 16
LOOK_BACK, LOOK_AHEAD = 300, 60  # equations
RELIED_ON = Outcome(Verdict.ASSUMED, "他の行が使う、著者の前提として扱いました。この式そのものは確かめていません。")
Call = tuple[tuple[Link, ...], tuple[Link, ...], Kinds]


def audited(sources: list[Source], judge: Answers) -> list[Report]:
    pages = [(notes, kinds_of(notes)) for notes in map(read_notes, sources)]
    calls = [_calls(notes, kinds) for notes, kinds in pages]
    answers = iter(judge.ask(JUDGE, [call for page in calls for call in page]))
    reports = []
    for (notes, kinds), page in zip(pages, calls, strict=True):
        outcomes: dict[int, Outcome] = {}
        for call, answer in zip(page, islice(answers, len(page)), strict=True):
            outcomes |= zip((link.offset for link in call[0]), _one_by_one(call, answer, judge), strict=True)
        used = {premise for outcome in outcomes.values() for premise in outcome.facts}
        settled = _settled(outcomes)
        premises = {link.offset for link in notes.links if link.offset in used and not link.displayed}
        premises |= {offset for offset, outcome in settled.items() if outcome.verdict == Verdict.ASSUMED}
        reports.append(Report(notes.source.path, _findings(notes, settled), given_block(notes, kinds, premises)))
    return reports


def _calls(notes: Notes, kinds: Kinds) -> list[Call]:
    links = [link for link in notes.links if link.displayed]
    equations = [link for link in notes.links if link.sign == "=" and link.right]
    offsets = [link.offset for link in equations]
    found = []
    for batch in (tuple(links[at : at + BATCH]) for at in range(0, len(links), BATCH)):
        first, last = (bisect_left(offsets, link.offset) for link in (batch[0], batch[-1]))
        found.append((batch, tuple(equations[max(first - LOOK_BACK, 0) : last + LOOK_AHEAD]), kinds))
    return found


def _one_by_one(call: Call, answer: Any, judge: Answers) -> list[Outcome]:
    """A step that brings its worker down must not take its batch with it."""
    if not isinstance(answer, Failure):
        return list(answer)
    answers = judge.ask(JUDGE, [((link,), *call[1:]) for link in call[0]])
    return [failed(each) if isinstance(each, Failure) else each[0] for each in answers]


def _settled(outcomes: dict[int, Outcome]) -> dict[int, Outcome]:
    """What a confirmed step uses is confirmed before it, or is a premise. So no two steps confirm each other."""
    found = dict(outcomes)
    for offset, outcome in outcomes.items():
        used = {premise: found[premise].verdict for premise in outcome.facts if premise in found}
        if Verdict.REFUTED in used.values():
            found[offset] = Outcome(Verdict.UNKNOWN, f"{outcome.detail}ただし、その前提には反例があります。")
        elif found[offset] is not RELIED_ON:
            found |= {
                premise: RELIED_ON
                for premise, verdict in used.items()
                if verdict == Verdict.UNKNOWN or (premise > offset and verdict != Verdict.ASSUMED)
            }
            found[offset] = replace(outcome, facts=())
    return found


def _findings(notes: Notes, outcomes: dict[int, Outcome]) -> tuple[Finding, ...]:
    entries = [(link.offset, link.sign, outcomes[link.offset]) for link in notes.links if link.displayed]
    entries += [(fault.offset, "", Outcome(Verdict.UNREADABLE, fault.message)) for fault in notes.faults]
    entries += [(fault.offset, "", Outcome(Verdict.UNKNOWN, fault.message)) for fault in notes.unread]
    entries.sort(key=lambda entry: entry[0])
    return tuple(Finding(offset, *notes.source.locate(offset), sign, outcome) for offset, sign, outcome in entries)
