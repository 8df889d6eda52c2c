"""Look over a whole page for the letters that stand for the densities of one joint distribution."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.template import family
from kenzan.core.tree import Node
from kenzan.meaning.chance.densities import is_own
from kenzan.meaning.chance.distributions import BY_WORD, word_of
from kenzan.meaning.chance.writing import MOMENTS, USUAL_LETTERS, Argument, Call, read_arguments, read_call, stem_of
from kenzan.meaning.joints import PROBABILITY_OF, Usage, Variable, densities_in
from kenzan.meaning.scope import Given, Scope
from kenzan.syntax.names import Name, is_name, read_name
from kenzan.syntax.tokens import Tokens, descend, spell, split

OTHER_OPERATORS = (*MOMENTS, "H", "I", "D", "KL", *BY_WORD)  # these take a bar too


def survey_densities(scope: Scope, formulas: list[Tokens]) -> None:
    joints, lists = scope.joints, [tokens for formula in formulas for tokens in descend(formula)]
    calls = [call for tokens in lists for at in range(len(tokens)) if (call := read_call(tokens, at))]
    joints.has_events = any(call.base == PROBABILITY_OF for call in calls)
    joints.defined.update(call.written for call in calls if call.is_defined)
    for tokens in lists:
        _note_operators(scope, tokens)
    laws = [subject for tokens in formulas for subject in _note_law(scope, tokens)]
    found = _by_letter(_densities(scope, calls, {subject.root for subject in laws}))
    _forget_overridden(scope, found)
    scope.givens += [Given(statement, origin.tex, origin) for statement, origin in joints.general]
    for letter, own in found.items():
        if letter not in joints.sampled and (joints.has(letter) or _is_joint(scope, letter, own)):
            _note_usage(scope, letter, own, laws)
    scope.declared.update([*joints.usages, PROBABILITY_OF])


def _forget_overridden(scope: Scope, found: dict[str, list[Call]]) -> None:
    """The page's own meaning for a letter or a random variable wins over what a used page brought."""
    joints = scope.joints
    for letter, usage in list(joints.usages.items()):
        roots = {argument.root for call in found.get(letter, ()) if call.is_defined for argument in call.heads}
        if scope.knows(letter) or letter in joints.sampled or not set(map(Variable, roots)) <= usage.heads:
            del joints.usages[letter]
    redeclared = {name for name in scope.declarations if scope.is_random(name) and name not in scope.imported}
    for name in redeclared:
        joints.follows.pop(name, None)
        joints.ranges.pop(name, None)
    joints.general = [each for each in joints.general if _is_kept(scope, each[0], redeclared)]
    joints.fixed -= redeclared
    joints.factors = [each for each in joints.factors if _is_kept(scope, each.density.node(), redeclared)]


def _is_kept(scope: Scope, statement: Node, redeclared: set[str]) -> bool:
    densities = densities_in(statement)
    stems = {variable.stem for density in densities for variable in density.values}
    return stems.isdisjoint(redeclared) and all(scope.joints.has(density.letter) for density in densities)


def _note_operators(scope: Scope, tokens: Tokens) -> None:
    """Which words are defined, which letters are summed over, and whether moments have conditions."""
    joints = scope.joints
    joints.is_jointly_read |= any(token.text == r"\perp" for token in tokens)
    for at, (token, following) in enumerate(pairwise(tokens)):
        if is_name(token) and following.text == "( )" and spell(tokens[at + 2 : at + 3]) == ":=":
            joints.defined.add(Name(token).base)
        if token.text == r"\sum" and following.text == "_" and following.parts:
            joints.summed.update(each.root for each in read_arguments(split(following.inside, "=", r"\in", r"\ne")[0]))
        brackets = [part.inside for part in tokens[at + 1 : at + 3] if part.kind == "bracket"]
        if brackets and word_of(token) in (*MOMENTS, "P", "Pr", r"\Pr"):
            before, *after = split(brackets[0], r"\mid")
            conditions = [each for piece in after for each in read_arguments(piece) if each.name]
            is_of_variables = word_of(token) in MOMENTS or len(split(before, "<", ">", r"\le", r"\ge")) > 1
            joints.observed.update(each.root for each in conditions if each.is_assigned)
            joints.is_jointly_read |= bool(conditions) and is_of_variables


def _note_law(scope: Scope, tokens: Tokens) -> tuple[Argument, ...]:
    """The subjects of `\\sim`. The q of independent draws is one function, on a set of its own by default."""
    before, *laws = split(tokens, r"\sim")
    subjects = read_arguments(split(before, r"\mid")[0])
    if len(laws) != 1 or not (laws[0] and is_name(laws[0][0]) and subjects and all(each.name for each in subjects)):
        return ()
    if not all(subject.is_running for subject in subjects):
        scope.joints.is_jointly_read = True
        return subjects
    name, end = read_name(laws[0], 0)
    text, letter = name.text(), subjects[0].root
    scope.joints.sampled.add(text)
    if not is_own(scope, text) and spell(laws[0][end:]) in ("", f"({letter})", f"({letter.lower()})"):
        values = scope.declarations.get(family(letter), Declaration(letter)).values
        space = values if values.op == Op.SET else Node(Op.SET, name=rf"\mathcal{{X}}_{{{text}}}")
        scope.declarations[text] = Declaration(text, domain=(space,))
    return subjects


def _densities(scope: Scope, calls: list[Call], with_laws: set[str]) -> Iterator[Call]:
    """The calls that may be densities. Beside a density P(X, Y), P(X) is one too, and no event."""
    chances = [call for call in calls if call.base == PROBABILITY_OF]
    found = [call for call in chances if _is_of_values(scope, call, with_laws)]
    for known in found:
        roots = {argument.root for argument in known.arguments}
        named = [call for call in chances if call not in found and all(each.name for each in call.arguments)]
        found += [call for call in named if any(argument.root in roots for argument in call.arguments)]
    yield from found
    for call in calls:
        is_word = call.base.startswith((r"\mathrm", r"\mathcal", r"\mathbb")) or call.base in OTHER_OPERATORS
        is_function = call.written != call.name.text() and is_own(scope, call.written)
        if not (is_word or is_function or call.base == PROBABILITY_OF):
            yield call


def _is_of_values(scope: Scope, call: Call, with_laws: set[str]) -> bool:
    """P(x) and P(X = x) are densities, where P(A), and P(X = 1) for a declared X, are of events."""
    summed = scope.joints.summed
    if not all(argument.name for argument in call.arguments):
        return call.name.base == "P" and all(len(argument.value) == 1 for argument in call.arguments)
    for argument in call.arguments:
        root = argument.root
        if argument.is_assigned and root not in with_laws:
            if not scope.is_random(root) or spell(argument.value) in summed:
                return True
        elif not argument.is_assigned:
            is_event = root.isupper() and not (argument.is_class and not spell(argument.value).startswith("C_{"))
            is_class = argument.is_class and not any(map(str.isdigit, spell(argument.value)))
            if root in summed or is_class or not (is_event or root.startswith((r"\bar", r"\Omega"))):
                return True
    return False


def _by_letter(calls: Iterator[Call]) -> dict[str, list[Call]]:
    """q_1 is a letter of its own, unless the page also writes q_j."""
    listed = list(calls)
    selected = {call.family for call in listed if call.picker and not spell(call.picker).isdigit()}
    found: dict[str, list[Call]] = {}
    for call in listed:
        found.setdefault(call.family if call.picker and call.family in selected else call.letter, []).append(call)
    return found


def _is_joint(scope: Scope, letter: str, calls: list[Call]) -> bool:
    """A letter that the page declares, or defines and uses in one shape, is one function."""
    definitions = [call for call in calls if call.is_defined]
    spellings = {text for call in calls for text in (call.letter, call.name.text())}
    spellings |= {call.name.template(1) for call in calls if call.picker}
    if any(scope.knows(text) and not (definitions and text in scope.imported) for text in spellings):
        return False
    is_usual, has_bar = calls[0].base in USUAL_LETTERS, any(call.has_bar for call in calls)
    has_shapes = len({(len(call.heads), len(call.conditions)) for call in calls}) > 1
    if not definitions:
        has_variables = any(all(argument.name for argument in call.arguments) for call in calls)
        return has_bar or (has_variables and (is_usual or (has_shapes and letter not in scope.numbers)))
    is_assigned = any(argument.is_assigned for call in calls for argument in call.arguments)
    is_crossed = is_usual and any(_crosses(call, definitions[0]) for call in calls)
    is_chain = is_usual and all(_is_link(call) for call in calls)
    return (is_usual or has_bar) and (is_chain or len(definitions) > 1 or has_shapes or is_crossed or is_assigned)


def _is_link(call: Call) -> bool:
    """p(z_n | z_{n-1}), which is another density than p(z_{n-1} | z_n)."""
    roots = [argument.root for argument in call.arguments if argument.is_running]
    return call.has_bar and len(set(roots)) < len(roots)


def _crosses(call: Call, definition: Call) -> bool:
    """Whether a variable has changed sides, as in p(z | x) beside a definition of p(x | z)."""
    heads, conditions = ({argument.root for argument in side} for side in (definition.heads, definition.conditions))
    moved = {argument.root for argument in call.heads} & conditions
    return not heads & conditions and bool(moved | ({argument.root for argument in call.conditions} & heads))


def _note_usage(scope: Scope, letter: str, calls: list[Call], laws: list[Argument]) -> None:
    scope.release(letter)
    joints, roots = scope.joints, {argument.root for call in calls for argument in call.arguments}
    known = joints.usages.get(letter, Usage())
    usage = joints.usages[letter] = _decorations(calls, {subject.root for subject in laws if subject.is_running})
    usage.random = {subject.root for subject in laws} | set(filter(scope.is_random, roots))
    joints.is_jointly_read |= any(scope.is_random(root) or scope.is_random(root.upper()) for root in roots)
    if letter != calls[0].letter:
        usage.pickers = list({spell(call.picker): call.picker for call in calls}.values())
    usage.heads, usage.shapes = set(known.heads), list(known.shapes)
    for call in calls:
        joints.places.add(call.name.token.offset)
        sides = [[_variable(scope, usage, call, each) for each in side] for side in (call.heads, call.conditions)]
        usage.heads.update(filter(None, sides[0]))
        usage.shapes.append(tuple(map(tuple, sides)))
        if all(argument.name and not (argument.is_assigned or argument.name.primes) for argument in call.arguments):
            usage.written.append(call.inside)
    lists = {frozenset(shape[0]) for shape in usage.shapes if all(shape[0])}
    is_weight = len(lists) == 1 and letter != PROBABILITY_OF and not any(call.has_bar for call in calls)
    usage.is_normalised = known.is_normalised or not is_weight


def _decorations(calls: list[Call], sampled: set[str]) -> Usage:
    """x_n is a value of x if the page writes plain x too, and never the two in one call."""
    arguments = [argument for call in calls for argument in call.arguments if argument.name]
    primed, apart = set[str](), {argument.root for argument in arguments if argument.last}
    for call in calls:
        for side in (call.heads, call.conditions):
            primed |= {a.root for a, b in combinations(side, 2) if a.name and _unprimed(a) == _unprimed(b)}
        pairs = [(a, b) for a, b in combinations(call.arguments, 2) if a.root == b.root]
        apart |= {a.root for a, b in pairs if _unprimed(a) != _unprimed(b)}
    renamed = [argument for argument in arguments if argument.is_assigned and not argument.is_plain]
    primed |= {each.root for each in arguments if each.is_assigned and each.name and each.name.primes}
    apart |= {argument.root for argument in renamed}  # z_n = 1 sets a variable that is not z
    numbered = {argument.root for argument in arguments if argument.indices}
    plain = {argument.root for argument in arguments if argument.is_plain} | sampled
    return Usage(
        merged={argument.root for argument in arguments} - apart - primed - (numbered - plain),
        primed=primed,
        sampled=sampled,
        families={argument.root for argument in arguments if argument.is_running},
        is_kernel=all(map(_is_transition, calls)),
    )


def _unprimed(argument: Argument) -> str:
    return replace(argument.name, primes=0).text() if argument.name else ""


def _is_transition(call: Call) -> bool:
    one_each = len(call.heads) == len(call.conditions) == 1
    return one_each and call.heads[0].root == call.conditions[0].root != "" and not call.heads[0].indices


def _variable(scope: Scope, usage: Usage, call: Call, argument: Argument) -> Variable | None:
    """A variable is discrete if it is summed over, is a class, or has a probability at a value."""
    if argument.name is None:
        return None
    joints, variable = scope.joints, Variable(stem_of(usage, call, argument)[0])
    letters = {argument.root, *(each.root for each in read_arguments(argument.value))}
    has_mass = argument in call.heads and (call.base == PROBABILITY_OF or spell(argument.value).isdigit())
    if argument.is_class:
        joints.classes.setdefault(variable.kind, set()).add(spell(argument.name.subscript))
    if argument.is_class or has_mass or letters & joints.summed:
        joints.discrete.add(variable.kind)
    return variable
