"""Why a row holds: the lines that it cannot do without, then its moves."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

from kenzan.core.diagnostic import Message, message
from kenzan.core.verdict import Finding, Ground, Move, Need, Verdict
from kenzan.site.math import places
from kenzan.site.math.page import Page
from kenzan.site.math.references import References

GROUNDS = {
    Ground.STEP: message("panel.step"),
    Ground.GIVEN: message("panel.given"),
    Ground.DEFINITION: message("panel.definition"),
}


@dataclass(frozen=True)
class Why:
    finding: Finding
    page: Page
    references: References

    def sections(self) -> list[tuple[Message, str]]:
        if not (reasons := self.finding.reasons):
            return self._trace()
        steps, givens, definitions = ([need for need in reasons.needs if need.ground is each] for each in GROUNDS)
        needs = [*map(self._row, steps), self._givens(givens), *map(self._row, definitions)]
        moves = [self._move(move) for move in reasons.moves]
        if self.finding.outcome.verdict is Verdict.PROVED and not (reasons.needs or moves):
            moves = [self.page.sheet.say(message("panel.by-rearranging"))]
        return [
            (message("panel.needs"), listed("ul", filter(None, needs), "kz-needs")),
            (message("panel.moves"), listed("ol" if len(moves) > 1 else "ul", moves, "kz-moves")),
        ]

    def _trace(self) -> list[tuple[Message, str]]:
        """What is known before the reasons have been looked for, or where there is no proof to take them from."""
        outcome, sheet = self.finding.outcome, self.page.sheet
        if not outcome.rules and outcome.verdict not in (Verdict.NUMERIC, Verdict.REFUTED, Verdict.UNKNOWN):
            return []
        conditions = (sheet.math(condition).html for condition in outcome.conditions)
        return [
            (message("panel.moves"), listed("ul", map(sheet.prose, outcome.rules))),
            (message("panel.conditions"), listed("ul", conditions, "kz-flow")),
        ]

    def _givens(self, needs: list[Need]) -> str:
        """They are short and have no names, so they share a line and each is its own link. The row's own come first."""
        links = [self.page.sheet.math(condition).html for condition in self.finding.where]
        for need in needs:
            owner = self.references.page_at(need.path)
            formula = self.page.sheet.math(need.tex, macros=owner.macros_at(need.offset) if owner else None)
            label = f'aria-label="{escape(formula.text)}"'
            link = owner and f'<a href="{self._address(need, owner)}" {label}>{formula.html}</a>'
            links.append(link or formula.html)
        name = self.page.sheet.say(GROUNDS[Ground.GIVEN])
        return f"<span>{name}</span>{listed('ul', links, 'kz-flow')}" if links else ""

    def _row(self, need: Need) -> str:
        say, owner = self.page.sheet.say, self.references.page_at(need.path)
        if owner is None:
            return f"<span>{say(GROUNDS[need.ground])}</span>{self._formula(need.tex)}"
        chains = self.references.chains(owner)
        step = chains.step_at(need.offset)
        formula = self._formula((step and chains.established(step)) or need.tex, owner.macros_at(need.offset))
        return f'<a href="{self._address(need, owner)}">{escape(say(self._name(need, owner)))}</a>{formula}'

    def _address(self, need: Need, owner: Page) -> str:
        return places.href(owner, owner.anchor_at(need.offset), self.page)

    def _name(self, need: Need, owner: Page) -> Message:
        equation = owner.equation_at(need.offset)
        number = equation.number if equation else ""
        if need.ground is Ground.DEFINITION and number:
            name = message("panel.numbered-definition", number=number)
        elif need.ground is Ground.STEP and equation:
            name = places.row_name(owner, equation)
        else:
            name = GROUNDS[need.ground]
        is_unmistakable = owner is self.page or (number and number not in self.page.numbered)
        return name if is_unmistakable else message("panel.on-page", name=name, page=owner.title)

    def _move(self, move: Move) -> str:
        formula = move.formula and self._formula(move.formula)
        relation = "=" if self.finding.relation == "=" else r"\leadsto"
        result = move.result and self._formula(rf"{{}}{relation} {move.result}")
        return f"<span>{self.page.sheet.prose(move.rule)}</span>{formula}{result}"

    def _formula(self, tex: str, macros: str | None = None) -> str:
        return f'<div class="kz-formula">{self.page.sheet.math(tex, display=True, macros=macros).html}</div>'


def listed(tag: str, items: Iterable[str], name: str = "kz-list") -> str:
    body = "".join(f"<li>{item}</li>" for item in items)
    return body and f'<{tag} class="{name}">{body}</{tag}>'
