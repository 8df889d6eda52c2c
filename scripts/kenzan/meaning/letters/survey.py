"""Look over all of a page's formulas before any is parsed, and note how they use their letters."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from kenzan.meaning.letters.calls import BRACKETS
from kenzan.meaning.letters.names import Reading, as_indexed, may_be_operator, readings
from kenzan.meaning.letters.sized import size_bold_letters
from kenzan.meaning.linear.vectors import plain_form
from kenzan.meaning.scope import SUMS, Scope
from kenzan.meaning.statements import sides, subjects_of
from kenzan.syntax.names import (
    INCREMENT,
    Name,
    is_label,
    is_name,
    is_word,
    named_after,
    names_in,
    placed_names,
    read_name,
    script_letters,
    whole_name,
)
from kenzan.syntax.spelling import RELATIONS
from kenzan.syntax.tokens import Tokens, descend, pieces, scripts_at, spell, split, text_at, texts, walk

RANGING = {r"\lim", r"\sup", r"\inf", r"\max", r"\min", r"\nabla", r"\int", r"\mathbb{E}", r"\mid", "[ ]"}
DIFFERENTIALS = {"d", r"\mathrm{d}", r"\partial"}
AFTER_A_NUMBER = {"", "+", "-", "^", "/", ",", r"\cdot", r"\times", r"\pm", r"\mp", r"\mid", *RELATIONS}
# In `V(X + Y) = VX + VY` nothing shows that V is a number. Other letters are not used for operators.
OPERATOR_LETTERS = {*"DFGHJLPQRSTUVf", r"\Phi", r"\Psi"}
NEXT_STEP = re.compile(r"\((\\?[a-zA-Z]+)[+-]\d\)")  # in `w^{(t+1)}` and `\mu_{ML}^{(N-1)}` this is no power
# A moment's subscript says which variable it is a moment of: `\sigma_x` does not vary with x.
MOMENTS = {r"\mu", r"\sigma", r"\Sigma", r"\Lambda", r"\rho"}
STATISTICS = {"m", "s", "S", "v", r"\tau", r"\lambda", r"\beta"}  # likewise, but only of x, y and z


class Use(NamedTuple):
    """A name at one place."""

    name: Name
    tokens: Tokens
    at: int
    end: int

    @property
    def following(self) -> str:
        return text_at(self.tokens, self.end)

    @property
    def variables(self) -> list[Name]:
        """The arguments in the round bracket after it, if they are all names."""
        found = [*map(whole_name, pieces(self.tokens[self.end]))] if self.following == "( )" else []
        return [name for name in found if name] if all(found) else []


def survey(scope: Scope, formulas: list[Tokens]) -> None:
    formulas = [[replace(each, text=":=") if each.text == r"\equiv" else each for each in one] for one in formulas]
    lists = [tokens for formula in formulas for tokens in descend(formula)]
    _note_spellings(scope, formulas, lists)
    for tokens in (tokens for tokens in lists if len(tokens) > 1):
        _note_operators(scope, tokens)
        _note_counters(scope, tokens)
    uses = [use for tokens in lists for use in _uses(scope, tokens)]
    for formula in formulas:
        _note_parameters(scope, formula)
        _note_loose_letters(scope, formula)
    _note_labels(scope, uses)
    _note_families(scope, uses)
    for position in range(len(formulas)):
        _note_recurrence(scope, formulas, position)
    lefts = [parts[0] for formula in formulas if len(parts := split(formula, ":=")) > 1]
    heads = [name for left in lefts for name in islice(names_in(left, scope.usage.iterated), 1)]
    members = filter(None, (_lettered(name, scope) for name in heads))
    defined = {each.template for each in members if not any(spell(index).isdigit() for index in each.indices)}
    for use in uses:
        _note_use(scope, use)
    scope.families -= defined - scope.usage.recurrent
    size_bold_letters(scope, formulas)


def _uses(scope: Scope, tokens: Tokens) -> Iterator[Use]:
    for name, at, end in placed_names(tokens, scope.usage.iterated):
        if not (INCREMENT in scope.usage.iterated and text_at(tokens, at - 1) == INCREMENT):
            yield Use(name, tokens, at, end)


def _note_spellings(scope: Scope, formulas: list[Tokens], lists: list[Tokens]) -> None:
    """A Δ that only ever stands before a letter, and a capital above a letter that is being defined, as in `w^S`."""
    after = [tokens[at + 1 : at + 2] for tokens in lists for at, token in enumerate(tokens) if token.text == INCREMENT]
    if after and all(following and following[0].kind == "name" for following in after):
        scope.usage.iterated.add(INCREMENT)
    for head, *body in (split(formula, ":=") for formula in formulas):
        marks = [spell(token.inside) for token in head[1:3] if token.text == "^" and token.parts]
        if body and marks and re.fullmatch("[A-SU-Z]", marks[0]) and head[-1].text != "[ ]":
            scope.usage.iterated.add(f"{head[0].text}^{marks[0]}")


def _subjects(script: Tokens) -> list[str]:
    return [name.text() for name in map(whole_name, subjects_of(script)) if name]


def _note_operators(scope: Scope, tokens: Tokens) -> None:
    for at, (token, following) in enumerate(pairwise(tokens)):
        if token.text in SUMS:
            _note_sum(scope, *scripts_at(tokens, at + 1)[:2])
        elif token.text in RANGING:  # a capital there is a random variable
            scope.usage.varying.update(each for each in _subjects(scripts_at(tokens, at + 1)[0]) if not each.isupper())
        elif token.text in DIFFERENTIALS and is_name(following):
            scope.usage.varying.add(read_name(tokens, at + 1)[0].text())
        elif token.text == r"\partial" and following.text == "( )":
            scope.usage.varying.update(_subjects(following.inside))
        elif following.text == r"\to" and is_name(token) and ":" not in texts(tokens):
            scope.usage.varying.add(token.text)
    start, *rest = split(tokens, "=")
    if len(rest) == 1 and len(items := split(rest[0], ",")) > 2 and spell(items[-2]) == r"\dots":
        _note_range(scope, _subjects(start), items[0], items[-1])


def _note_sum(scope: Scope, below: Tokens, above: Tokens) -> None:
    clause = split(below, "\\\\")[0]
    if above and len(ends := split(clause, "=")) == 2:
        _note_range(scope, _subjects(ends[0]), split(ends[1], ",")[0], above)
    scope.indices.update(_subjects(clause))


def _note_range(scope: Scope, letters: list[str], low: Tokens, high: Tokens) -> None:
    for letter in letters:
        scope.indices.add(letter)
        scope.usage.ranges.setdefault(letter, {})[f"{spell(low)},{spell(high)}"] = (low, high)


def _note_counters(scope: Scope, tokens: Tokens) -> None:
    """A letter counts if it stands as in `x^{(t)}`, or in a subscript as in `x_{t-1}`."""
    for use in (use for use in _uses(scope, tokens) if use.end > use.at + 1 or use.following == "^"):
        counter = whole_name(use.name.counter)
        if counter and not is_word(counter.token):
            scope.usage.iterated.add(use.name.base)
            scope.indices.update([counter.text()] if not counter.text().isupper() else [])
        above = spell(tokens[use.end].inside) if use.following == "^" else ""
        is_labelled = bool(use.name.subscript) and is_label(use.name.subscript) and use.name.subscript[0].kind == "name"
        if (step := NEXT_STEP.fullmatch(above)) and (step[1] in ("t", r"\tau") or is_labelled):
            scope.usage.iterated.add(use.name.base)
            scope.indices.update([step[1]] if not step[1].isupper() else [])
        for index in split(use.name.subscript, ",", r"\mid"):
            kinds = [token.kind if token.text not in "+-" else "shift" for token in index]
            if kinds == ["name", "shift", "number"] and not index[0].text.isupper() and not is_word(index[0]):
                scope.indices.add(index[0].text)


def _note_parameters(scope: Scope, formula: Tokens) -> None:
    """The arguments of a chain's first side vary too, where it is defined or is said to be proportional."""
    if not any(token.text in (":=", r"\propto", r"\const") for token in formula):
        return
    head, *others = sides(formula)[0]
    parameters = {name.text() for use in _uses(scope, head) for name in use.variables}
    in_scripts = {letter for side in others for name in names_in(side) for letter in script_letters(name)}
    scope.usage.varying |= parameters & in_scripts


def _note_loose_letters(scope: Scope, formula: Tokens) -> None:
    offsets = [token.offset for token in walk(formula) if token.text in SUMS]
    loose: set[str] = set()
    for term in split(formula, "+", "-", *RELATIONS) if offsets else ():
        summed: set[str] = set()
        for token, script in (pair for tokens in descend(term) for pair in pairwise(tokens)):
            if token.text in SUMS and script.text == "_" and script.parts:
                summed.update(name.text() for name in names_in(script.inside))
        loose |= {name.text() for name in names_in(term)} - summed
    scope.usage.loose |= dict.fromkeys(offsets, frozenset(loose))


def _note_labels(scope: Scope, uses: list[Use]) -> None:
    """`\\sigma_x` beside x, and the `p_y` of `p_y(y)`, are named after a variable and do not depend on it."""
    in_scripts = {id(tokens) for use in uses for tokens in descend(use.name.subscript)}
    outside = [use for use in uses if id(use.tokens) not in in_scripts]
    plain = {use.name.text() for use in outside if text_at(use.tokens, use.at - 1) not in DIFFERENTIALS}
    for use in uses:
        letters = [token.text for token in use.name.subscript if token.text not in (",", r"\mid")]
        if not letters or scope.indices.intersection(letters):
            continue
        base, bare = plain_form(use.name.base), set(map(plain_form, letters))
        of_variables = base in MOMENTS and bare <= set("xyzwabXYZW")
        of_coordinates = base in STATISTICS and bare <= set("xyz")
        of_own_argument = set(letters) <= {name.text() for name in use.variables}
        if of_own_argument or ((of_variables or of_coordinates) and plain.intersection(letters)):
            scope.usage.labelled.add(use.name.text())
        if of_own_argument:
            scope.usage.steady.add(use.name.text())


def _is_beside_its_variable(use: Use) -> bool:
    """As in `x - \\mu_x`, `x + \\Delta x` and `(x \\mid \\mu_x)`."""
    letters = named_after(use.name)
    before = texts(use.tokens[: use.at]) if letters else []
    if len(before) < 2:
        return False
    return (before[-1] in ("+", "-") and before[-2] in letters) or (
        before[1] in (r"\mid", ";") and before[0] in letters
    )


def _lettered(name: Name, scope: Scope) -> Reading | None:
    """Its family, unless its indices are mere numerals."""
    indexed = as_indexed(name, scope)
    return indexed if indexed and script_letters(name) else None


def _note_families(scope: Scope, uses: list[Use]) -> None:
    """`x_{2k}` comes last, since it has two indices only on a page that has `x_{ik}`."""
    usage = scope.usage
    uses = [use for use in uses if use.name.subscript or use.name.superscript]
    for use in uses:
        for each in readings(use.name):
            usage.spellings.setdefault(each.template, set()).add(use.name.text())
    for use in sorted(uses, key=lambda use: [token.kind for token in use.name.subscript[:1]] == ["number"]):
        if _is_an_entry(scope, use.name):
            scope.families.add(use.name.template(2))
        if indexed := _lettered(use.name, scope):
            scope.families.add(indexed.template)
            usage.fillers.setdefault(indexed.template, set()).update(script_letters(use.name))
            if script_letters(use.name) & (usage.varying - scope.indices):
                usage.parametrised.add(indexed.template)


def _is_an_entry(scope: Scope, name: Name) -> bool:
    """`a_{2j}` beside `a_{21}`."""
    if [token.kind for token in name.subscript] != ["number", "name"]:
        return False
    twins = {name.text(name.subscript[0].text + digit) for digit in "123456789"}
    return not twins.isdisjoint(scope.usage.spellings.get(name.template(2), ()))


def _note_recurrence(scope: Scope, formulas: list[Tokens], position: int) -> None:
    """`a_n := …` with another member of the family on the right, or `a_{n+1} := …` after the family has been used."""
    head, *body = split(formulas[position], ":=")
    use = next(_uses(scope, head), None) if body else None
    indexed = use and (as_indexed(use.name, scope) or next(readings(use.name), None))
    if not (use and indexed and script_letters(use.name)) or use.at:
        return

    def members(tokens: Tokens) -> list[Reading]:
        found = (each for name in names_in(tokens, scope.usage.iterated) for each in readings(name))
        return [each for each in found if each.template == indexed.template]

    right = members(sides(body[0])[0][0])
    is_used = script_letters(use.name) <= scope.indices and any(map(members, formulas[:position]))
    if any(map(_is_shifted, right)) or (_is_shifted(indexed) and (right or is_used)):
        scope.usage.recurrent.add(indexed.template)
        scope.usage.parametrised.discard(indexed.template)
        scope.families.add(indexed.template)


def _is_shifted(member: Reading) -> bool:
    return any(token.text in ("+", "-") for index in member.indices for token in index)


def _note_use(scope: Scope, use: Use) -> None:
    indexed, text = as_indexed(use.name, scope), use.name.text()
    scope.usage.letters[text] = script_letters(use.name)
    if indexed:
        scope.usage.elements[text] = indexed.template
        _note_slots(scope, indexed)
    known_as = {text, indexed.template} if indexed else {text}
    if len(use.variables) == 1:
        scope.usage.applied |= known_as
    if _is_beside_its_variable(use):
        scope.usage.steady.add(text)
    if _is_number(use):
        scope.numbers |= known_as


def _note_slots(scope: Scope, indexed: Reading) -> None:
    slots = scope.usage.slots
    letters = [(spell(index), position) for position, index in enumerate(indexed.indices) if whole_name(index)]
    for letter, position in letters:
        slots.setdefault(letter, set()).add((indexed.template, position))
    for (one, first), (other, second) in combinations(letters, 2):
        if one != other and (indexed.template, second) in slots[one] and (indexed.template, first) in slots[other]:
            scope.usage.crossed.add(frozenset((one, other)))


def _is_number(use: Use) -> bool:
    """Whether this place shows that the name is neither a function nor an operator."""
    if may_be_operator(use.name) or use.name.base in OPERATOR_LETTERS:
        return use.following in AFTER_A_NUMBER
    is_before_a_name = any(map(is_name, use.tokens[use.end : use.end + 1]))
    if use.name.text() == "d" and (is_before_a_name or (len(use.tokens) <= 2 and not use.at)):
        return False  # a differential
    return use.following not in (*BRACKETS, ":")
