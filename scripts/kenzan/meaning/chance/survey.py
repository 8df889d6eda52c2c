"""Look over a whole page for the letters that stand for the densities of one joint distribution."""

from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import combinations, pairwise

from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.template import family
from kenzan.core.tree import Node
from kenzan.meaning.chance.distributions import BY_WORD, word_of
from kenzan.meaning.chance.writing import USUAL_LETTERS, Argument, Call, read_arguments, read_call, stem_of
from kenzan.meaning.joints import PROBABILITY_OF, Usage, Variable
from kenzan.meaning.scope import Scope
from kenzan.syntax.names import is_name, read_name
from kenzan.syntax.tokens import Tokens, descend, spell, split

MOMENT_WORDS = ("E", "V", "Var", "var", "Cov", "cov")
OTHER_OPERATORS = (*MOMENT_WORDS, "H", "I", "D", "KL", *BY_WORD)  # these take a bar too


def survey_densities(scope: Scope, formulas: list[Tokens]) -> None:
    joints, lists = scope.joints, [tokens for formula in formulas for tokens in descend(formula)]
    laws = [argument for tokens in formulas for argument in _law_subjects(tokens)]
    joints.summed |= {argument.root for tokens in lists for argument in _summed(tokens)}
    joints.is_jointly_read |= any(not argument.indices for argument in laws)
    uses: dict[str, list[Call]] = {}
    stated: dict[str, list[Call]] = {}
    chances: list[Call] = []
    for tokens in lists:
        _note_moments(scope, tokens)
        for at, token in enumerate(tokens):
            if is_name(token) and [part.text for part in tokens[at + 1 : at + 3]] == ["( )", ":="]:
                joints.defined.add(token.text if token.kind == "name" else rf"\mathrm{{{token.text}}}")
            if (call := read_call(tokens, at)) and call.base == PROBABILITY_OF:
                chances.append(call)
            if call and _may_be_density(scope, call, laws):
                uses.setdefault(call.letter, []).append(call)
                if spell(tokens[call.end : call.end + 1]) == ":=":
                    stated.setdefault(call.letter, []).append(call)
    joints.has_events = bool(chances)
    joints.defined.update(
        call.written for calls in stated.values() for call in calls if call.name.text() != call.written
    )
    for letter, calls in list(uses.items()):
        uses[letter] = [call for call in calls if call.written == call.name.text() or not _is_own(scope, call.written)]
    if uses.get(PROBABILITY_OF):
        uses[PROBABILITY_OF] = _connected(uses[PROBABILITY_OF], chances)
    for tokens in formulas:
        _declare_sampled_density(scope, tokens, {*stated, *joints.defined})
    for letter, calls in _by_family(uses).items():
        definitions = [call for call in calls if call in stated.get(call.letter, ())]
        if letter not in joints.sampled and _is_joint(scope, letter, calls, definitions):
            _note_usage(scope, letter, calls, laws)
        elif definitions:
            joints.usages.pop(letter, None)
    for letter in [letter for letter in joints.usages if letter not in uses and scope.knows(letter)]:
        if not any(call.family == letter for calls in uses.values() for call in calls):
            del joints.usages[letter]
    scope.declared.update([*joints.usages, PROBABILITY_OF])


def _is_own(scope: Scope, name: str) -> bool:
    return scope.knows(name) or name in scope.joints.defined


def _law_subjects(tokens: Tokens) -> tuple[Argument, ...]:
    subject, *law = split(tokens, r"\sim")
    arguments = read_arguments(split(subject, r"\mid")[0])
    return arguments if len(law) == 1 and all(argument.name for argument in arguments) else ()


def _declare_sampled_density(scope: Scope, tokens: Tokens, stated: Container[str]) -> None:
    """The q of independent draws from q is one function, on a set of its own unless the page gives one."""
    subjects = _law_subjects(tokens)
    law = split(tokens, r"\sim")[-1]
    if not (subjects and law and all(argument.indices for argument in subjects)) or not is_name(law[0]):
        return
    name, end = read_name(law, 0)
    text, letter = name.text(), subjects[0].root
    scope.joints.sampled.add(text)
    if not scope.knows(text) and text not in stated and spell(law[end:]) in ("", f"({letter})"):
        values = scope.declarations.get(family(letter), Declaration(letter)).values
        space = values if values.op == Op.SET else Node(Op.SET, name=rf"\mathcal{{X}}_{{{text}}}")
        scope.declarations[text] = Declaration(text, domain=(space,))


def _summed(tokens: Tokens) -> Iterator[Argument]:
    for sign, script in pairwise(tokens):
        if sign.text == r"\sum" and script.text == "_" and script.parts:
            yield from read_arguments(split(script.inside, "=", r"\in", r"\ne")[0])


def _note_moments(scope: Scope, tokens: Tokens) -> None:
    """Independence and conditional moments speak of the joint distribution of the random variables."""
    scope.joints.is_jointly_read |= any(token.text == r"\perp" for token in tokens)
    for at, token in enumerate(tokens):
        if word_of(token) in (*MOMENT_WORDS, "P", "Pr", r"\Pr"):
            bracket = next((part for part in tokens[at + 1 : at + 3] if part.kind == "bracket"), None)
            for piece in split(bracket.inside, r"\mid")[1:] if bracket else ():
                arguments = read_arguments(piece)
                scope.joints.observed |= {argument.root for argument in arguments if argument.is_assigned}
                is_statement = bracket is not None and any(
                    token.text in ("<", ">", r"\le", r"\ge") for token in bracket.inside
                )
                names = [each for each in arguments if each.name]
                scope.joints.is_jointly_read |= bool(names) and (word_of(token) in MOMENT_WORDS or is_statement)


def _may_be_density(scope: Scope, call: Call, laws: list[Argument]) -> bool:
    if call.base == PROBABILITY_OF:
        return _is_of_values(scope, call, laws)
    is_word = call.name.base.startswith((r"\mathrm", r"\mathcal", r"\mathbb"))
    return not is_word and call.name.base not in OTHER_OPERATORS


def _is_of_values(scope: Scope, call: Call, laws: list[Argument]) -> bool:
    """P(x) and P(X = x) are densities, where P(A) and P(X = 1) for a declared X are of events."""
    summed = scope.joints.summed
    if not all(argument.name for argument in call.arguments):
        return call.name.base == "P" and not any(len(argument.value) > 1 for argument in call.arguments)
    for argument in call.arguments:
        is_random = scope.is_random(argument.root) or any(law.root == argument.root for law in laws)
        if argument.is_assigned:
            if not is_random or (
                spell(argument.value) in summed and not any(law.root == argument.root for law in laws)
            ):
                return True
        elif argument.root in summed or _is_a_class(argument) or not argument.root.isupper():
            return not argument.root.startswith((r"\bar", r"\Omega"))
    return False


def _is_a_class(argument: Argument) -> bool:
    """A plain C_1 under P may be just an event."""
    return argument.is_class and not (
        argument.root == "C" and argument.name and spell(argument.name.subscript).isdigit()
    )


def _connected(densities: list[Call], calls: list[Call]) -> list[Call]:
    """Beside a density P(X, Y), P(X) is one too, and no event."""
    roots = {argument.root for call in densities for argument in call.arguments}
    named = [call for call in calls if call not in densities and all(each.name for each in call.arguments)]
    more = [call for call in named if any(argument.root in roots for argument in call.arguments)]
    return _connected([*densities, *more], calls) if more else densities


def _by_family(uses: dict[str, list[Call]]) -> dict[str, list[Call]]:
    """q_1 is a letter of its own, unless the page also writes q_j."""
    calls = [call for found in uses.values() for call in found]
    selected = {call.family for call in calls if call.picker and not spell(call.picker).isdigit()}
    found: dict[str, list[Call]] = {}
    for call in calls:
        found.setdefault(call.family if call.picker and call.family in selected else call.letter, []).append(call)
    return found


def _is_joint(scope: Scope, letter: str, calls: list[Call], definitions: list[Call]) -> bool:
    own = {call.letter for call in calls} | {call.name.text() for call in calls}
    own |= {call.name.template(1) for call in calls if call.picker}
    if any(scope.knows(text) and not (definitions and text in scope.imported) for text in own):
        return False
    usual, barred = calls[0].base in USUAL_LETTERS, any(call.has_bar for call in calls)
    shapes = {(len(call.heads), len(call.conditions)) for call in calls}
    named = [call for call in calls if all(argument.name for argument in call.arguments)]
    if not definitions:
        return barred or (bool(named) and (usual or (len(shapes) > 1 and letter not in scope.numbers)))
    if not (usual or barred):
        return False
    is_assigned = any(argument.is_assigned for call in calls for argument in call.arguments)
    crossed = usual and any(_crosses(call, definitions[0]) for call in calls)
    return len(definitions) > 1 or len(shapes) > 1 or crossed or (is_assigned and not calls[0].name.subscript)


def _crosses(call: Call, definition: Call) -> bool:
    """Whether a variable has changed sides, as in p(z | x) beside a definition of p(x | z)."""
    heads, conditions = ({argument.root for argument in side} for side in (definition.heads, definition.conditions))
    moved = {argument.root for argument in call.heads} & conditions
    return not heads & conditions and bool(moved | ({argument.root for argument in call.conditions} & heads))


def _note_usage(scope: Scope, letter: str, calls: list[Call], laws: list[Argument]) -> None:
    scope.release(letter)
    known = scope.joints.usages.get(letter, Usage())
    usage = _decorations(calls, {law.root for law in laws if law.indices})
    roots = {argument.root for call in calls for argument in call.arguments}
    usage.random = {law.root for law in laws} | set(filter(scope.is_random, roots))
    scope.joints.is_jointly_read |= any(scope.is_random(root) or scope.is_random(root.upper()) for root in roots)
    usage.is_selected = letter != calls[0].letter
    usage.pickers = list({spell(call.picker): call.picker for call in calls}.values())
    usage.heads, usage.shapes = set(known.heads), list(known.shapes)
    for call in calls:
        scope.joints.places.add(call.name.token.offset)
        sides = [[_variable(scope, usage, call, each) for each in side] for side in (call.heads, call.conditions)]
        usage.heads.update(variable for variable in sides[0] if variable)
        usage.shapes.append(tuple(map(tuple, sides)))
        if all(argument.name and not (argument.is_assigned or argument.name.primes) for argument in call.arguments):
            usage.written.append(call.inside)
    lists = {frozenset(shape[0]) for shape in usage.shapes if all(shape[0])}
    is_plain_weight = len(lists) == 1 and not any(call.has_bar for call in calls) and letter != PROBABILITY_OF
    usage.is_normalised = known.is_normalised or not is_plain_weight
    scope.joints.usages[letter] = usage


def _decorations(calls: list[Call], sampled: set[str]) -> Usage:
    """x_n is a value of x if the page writes plain x too, and never the two in one call."""
    usage, apart = Usage(), set[str]()
    arguments = [argument for call in calls for argument in call.arguments if argument.name]
    for call in calls:
        for side in (call.heads, call.conditions):
            usage.primed |= {a.root for a, b in combinations(side, 2) if a.name and _unprimed(a) == _unprimed(b)}
        pairs = [(a, b) for a, b in combinations(call.arguments, 2) if a.root == b.root]
        apart |= {a.root for a, b in pairs if _unprimed(a) != _unprimed(b)}
    apart |= {argument.root for argument in arguments if argument.last}
    numbered = {argument.root for argument in arguments if argument.indices}
    plain = {argument.root for argument in arguments if argument.is_plain} | sampled
    usage.merged = {argument.root for argument in arguments} - apart - usage.primed - (numbered - plain)
    usage.families = {
        argument.root
        for argument in arguments
        if argument.last or any(not spell(index).isdigit() for index in argument.indices)
    }
    usage.is_kernel = all(_is_transition(call) for call in calls)
    return usage


def _unprimed(argument: Argument) -> str:
    return replace(argument.name, primes=0).text() if argument.name else ""


def _is_transition(call: Call) -> bool:
    one_each = len(call.heads) == len(call.conditions) == 1
    return one_each and call.heads[0].root == call.conditions[0].root != "" and not call.heads[0].indices


def _variable(scope: Scope, usage: Usage, call: Call, argument: Argument) -> Variable | None:
    if argument.name is None:
        return None
    joints, variable = scope.joints, Variable(stem_of(usage, call, argument)[0])
    values = {each.root for each in read_arguments(argument.value)}
    is_counted = call.base == PROBABILITY_OF and argument in call.heads
    if argument.is_class:
        joints.classes.setdefault(variable.kind, set()).add(spell(argument.name.subscript))
    if argument.is_class or is_counted or ({argument.root} | values) & joints.summed:
        joints.discrete.add(variable.kind)
    if argument in call.heads and argument.is_assigned and spell(argument.value).isdigit():
        joints.discrete.add(variable.kind)
    return variable
