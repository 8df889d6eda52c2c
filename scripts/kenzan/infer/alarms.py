"""Decide whether a row that does not follow is false, or rests on something that the page says only in words.

Sides that differ are no evidence: the row may be a condition, a special case, or use an unwritten property. It takes
sides that speak of the same quantities and leave no room for that, or one small edit that makes the row true.
"""

from collections.abc import Iterator
from itertools import islice, product

from kenzan.core.verdict import Verdict
from kenzan.engine import judge
from kenzan.infer.derive import Derivation, Judged, State, holds_fixed
from kenzan.infer.excuses import holds, is_excused, is_loose
from kenzan.infer.premises import Rule, contains, is_near
from kenzan.infer.quantities import (
    Key,
    bound,
    is_call,
    is_density,
    is_distribution,
    is_known,
    is_moment,
    is_quantity,
    key,
    letter_of,
    quantities,
)
from kenzan.infer.readings import SIZE_LETTERS, Claim, Reading, readings
from kenzan.infer.shorthand import with_dependence
from kenzan.syntax.tokens import texts

# In a small equation some edit always helps, so each kind of evidence needs a size, in nodes of the claim.
SMALLEST, SMALLEST_OPENING = 14, 20
MOST_STRAYS = 2  # a slip brings in one name and may lose another
MOST_UNSETTLED = 3  # with more substitutions left undecided, one of them may be the author's
MOST_PREMISES = 2  # each may have been stated for another case
ACCENTS = (r"\bar", r"\hat", r"\tilde")


def alarm(derivation: Derivation) -> Judged | None:
    link = derivation.link
    if link.sign != "=" or link.defines or not derivation.failed or is_loose(Claim(link.left, "=", link.right)):
        return None
    suspects = [each for state in derivation.failed if (each := Suspect(state, derivation)).is_admissible()]
    suspects.sort(key=lambda each: (len(each.strays), len(each.state.used)))
    substituted = [each for each in suspects if not each.state.constraint]
    solving = [each for each in suspects if each.state.constraint]
    for suspect in substituted[:2] + solving[:1]:
        if found := suspect.refutation():
            return None if is_excused(suspect.state, derivation) else found
    return None


class Suspect:
    """A state of the row that is false in every reading."""

    def __init__(self, state: State, derivation: Derivation) -> None:
        self.state, self.claim, self.derivation, self.link = state, state.claim, derivation, derivation.link
        kinds = derivation.kinds
        self.strays = state.one_sided - {*kinds.indices} or state.one_sided  # an index comes and goes with its family
        self.continues = any(premise.head == self.link.head for premise in state.premises)
        is_written_out = any(token.kind == "table" for token in self.claim.parts)
        self.has_arrays = is_written_out or not self.claim.names.isdisjoint(kinds.arrays)
        # An array may hold these without showing them.
        self.sizes = state.one_sided & {*map(Key, SIZE_LETTERS)} if self.has_arrays else frozenset()
        self.unfolds = all(is_call(rule.pattern[0]) for rule in state.used)
        # Or else the row is most likely a new premise.
        is_definition_used = self.unfolds and (bool(state.used) or not self.has_arrays)
        self.is_derived = not self.link.first or self.continues or is_definition_used

    def is_admissible(self) -> bool:
        state, link = self.state, self.link
        if len(state.premises) > MOST_PREMISES or any(premise.section != link.section for premise in state.premises):
            return False
        if not {*link.cited} <= {label for premise in state.premises for label in premise.labels}:
            return False
        if with_dependence(self.claim.tokens) != self.claim.tokens:  # what depends on what is a guess
            return False
        if state.constraint:  # a slip while solving
            return link.first and not state.used
        return state.direct and len(self.strays) <= MOST_STRAYS and all(map(self._is_settled, state.used))

    def _is_settled(self, rule: Rule) -> bool:
        """Whether the premise is beyond doubt the one that the author had in mind."""
        link, premise, premises = self.link, rule.premise, self.derivation.premises
        if not premise or rule.pattern not in (premise.head, premise.left):
            return False
        if link.first and premise.offset > link.around[1]:
            return False
        if premise.head == link.head:  # one derivation goes on from the latest display, and only from there
            later = (other for other in premises if premise.offset < other.offset < link.chain)
            return not link.one_case and all(other.head != link.head for other in later)
        # N(x | m, s) and N(x | m, \lambda) may be two functions.
        heads = {other.head for other in premises if texts(other.head) == [rule.pattern[0].text]}
        return not is_call(rule.pattern[0]) or len(heads) < 2 or contains((*link.left, *link.right), rule.pattern)

    def refutation(self) -> Judged | None:
        state, link = self.state, self.link
        is_plain = not state.constraint and (self._is_closed() or self._is_plain_total() or self._is_misnamed())
        is_balanced = state.imbalance == len(self.sizes) or (not link.first and state.imbalance < 2)
        if not (is_plain or state.constraint or (self.is_derived and is_balanced)):
            return None
        ways = (way for way in readings(self.claim, self.derivation.kinds) if way == Reading(sizing=way.sizing))
        smallest = SMALLEST_OPENING if link.first and not self.continues else SMALLEST
        # A counterexample is easier to follow in the row's own sizes, which come second.
        for posed in reversed(list(islice(self.derivation.posings(self.claim, ways), 2))):
            if posed.problem and posed.problem.claim.size >= smallest and not any(holds_fixed(posed.problem)):
                outcome = judge.closer_look(posed.problem, 0)[0]
                if outcome.verdict == Verdict.REFUTED and (is_plain or outcome.suggestion):
                    return Judged(state, posed, outcome)
        return None

    def _is_closed(self) -> bool:
        """Both sides are explicit formulas in the same quantities, the row is no premise, and nothing is untried."""
        state, link, kinds, parts = self.state, self.link, self.derivation.kinds, self.claim.parts
        has_functions = any(is_moment(token) or (is_call(token) and not is_known(token)) for token in parts)
        if has_functions or state.one_sided - {*kinds.indices} - self.sizes:
            return False
        # A mean or an estimate that the page never writes out has properties that cannot be seen.
        if any(name.text.lstrip("{").startswith(ACCENTS) for name in self.claim.names - {*kinds.defined}):
            return False
        further = [other for other in self.derivation.unsettled if other.used[: len(state.used)] == state.used]
        if sum(all(is_near(link, each) for each in other.premises) for other in further) > MOST_UNSETTLED:
            return False
        if self.unfolds and (state.used or any(map(is_distribution, parts))):
            return not (link.first and len(link.left) == 1 and is_call(link.left[0]))
        return not (link.first or self.has_arrays)  # a matrix has too many properties that go without saying

    def _is_plain_total(self) -> bool:
        """A total over one joint distribution, such as an entropy, is rewritten, and the row speaks of nothing else."""
        densities = list(filter(is_density, self.claim.parts))
        variables = {each for token in densities for each in token.parts[1] if is_quantity(each)}
        is_joint = {*filter(is_quantity, self.claim.parts)} <= {*densities, *variables}
        is_total = len(set(texts(densities))) == 1 and {*map(key, variables)} <= bound(self.claim.left)
        return is_joint and is_total and (self.continues or not self.link.first)

    def _is_misnamed(self) -> bool:
        """Whether the row holds with another of its quantities wherever a stray one stands."""
        indices = {*self.derivation.kinds.indices}
        return any(holds(self.derivation, claim) for claim in self._renamings() if State(claim).one_sided <= indices)

    def _renamings(self) -> Iterator[Claim]:
        others = (each for each in self.derivation.premises if each.chain != self.link.chain)
        sides = [side for each in others for side in (each.left, each.right)]
        is_defined = any(len(side) == 1 and is_quantity(side[0]) and key(side[0]) in self.strays for side in sides)
        strays = self.strays
        if strays and (is_defined or not self.is_derived):  # then only a name without a meaning is a slip
            strays = strays.difference(self.derivation.kinds.arrays, *map(quantities, sides))
        names = [token for token in dict.fromkeys(self.claim.parts) if is_quantity(token) and not is_call(token)]
        for stray, other in product((token for token in names if key(token) in strays), names):
            # An accent marks a new quantity, which the prose defines.
            is_accented = letter_of(other.text) == letter_of(stray.text) and other.text != stray.text
            if key(other) != key(stray) and not is_accented:
                yield self.claim.changed(Rule((stray,), (other,)).apply)
