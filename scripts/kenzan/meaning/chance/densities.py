"""Read p(x | y): which variables it is of, at which values, and over which ranges they run."""

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.template import family
from kenzan.core.tree import CONVERSE, INTEGERS, REALS, Node, apply, conjuncts, joined, num, var
from kenzan.meaning.chance.writing import Argument, Call, element, read_call, stem_of
from kenzan.meaning.joints import HOLE, SELECTOR, Density, Usage, Values, Variable, tidied
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import whole_name
from kenzan.syntax.tokens import Token, Tokens, spell, split


def is_own(scope: Scope, name: str) -> bool:
    """Whether the page gives the name a meaning, before this place or after it."""
    return scope.knows(name) or name in scope.joints.defined


def _letter_of(scope: Scope, call: Call) -> str | None:
    if call.written != call.name.text() and is_own(scope, call.written):
        return None
    letters = [call.family, call.letter] if call.picker else [call.letter]
    return next((letter for letter in letters if scope.joints.has(letter)), None)


def is_local(parser: Reader, name: str) -> bool:
    """Whether the name is the parameter of the functional that is being defined."""
    return f"{name}()" in parser.bound


def is_in_the_text(scope: Scope, token: Token) -> bool:
    """As opposed to the page's `given:`."""
    return scope.source is not None and token.offset >= scope.source.body


def density_ahead(parser: Reader) -> Call | None:
    call = read_call(parser.tokens, parser.at) if parser.at < len(parser.tokens) else None
    return call if call and _letter_of(parser.scope, call) and not is_local(parser, call.name.text()) else None


def read_density(parser: Reader, call: Call) -> Density:
    letter = _letter_of(parser.scope, call)
    assert letter
    usage = parser.scope.joints.usages[letter]
    sides: list[Values] = [{}, {}]
    for side, arguments in enumerate((call.heads, call.conditions)):
        for position, argument in enumerate(arguments):
            if argument.name is None:
                pairs = [(_by_position(usage, call, side, position), parser.read(argument.value))]
            else:
                pairs = _slots(parser, usage, call, argument)
            for variable, value in pairs:
                if variable in sides[0] or variable in sides[1]:
                    raise Fault(call.name.token, "density.repeated", variable=variable.text)
                sides[side][variable] = value
                note_range(parser.scope, variable)
    if not sides[0]:
        raise Fault(call.name.token, "density.no-variable", letter=call.letter)
    if usage.pickers:
        sides[1][Variable(SELECTOR)] = parser.read(call.picker)
    return Density(letter, *sides)


def _by_position(usage: Usage, call: Call, side: int, position: int) -> Variable:
    """The 0 of p(0 | x) is a value of the variable that the page writes in its place."""
    own = [
        [Variable(stem_of(usage, call, each)[0]) if each.name else None for each in arguments]
        for arguments in (call.heads, call.conditions)
    ]
    flat = [*own[0], *own[1]]
    found = {
        shape[side][position]
        for shape in usage.shapes
        if [len(each) for each in shape] == [len(each) for each in own]
        and all(mine in (None, theirs) for mine, theirs in zip(flat, (*shape[0], *shape[1]), strict=True))
    } - {None}
    if len(found) != 1 or (variable := found.pop()) is None or HOLE in variable.stem:
        value = (call.heads, call.conditions)[side][position].value
        raise Fault(call.name.token, "density.unknown-variable", value=spell(value), letter=call.letter)
    return variable


def _slots(parser: Reader, usage: Usage, call: Call, argument: Argument) -> list[tuple[Variable, Node]]:
    stem, scripts = stem_of(usage, call, argument)
    variable = Variable(stem, tuple(tidied(parser.read(script)) for script in scripts))
    if argument.last and len(variable.indices) != 2:
        raise Fault(call.name.token, "statements.bad-dots")
    if argument.last:
        return _run(parser, variable, argument)
    return [(variable, _value(parser, argument))]


def _value(parser: Reader, argument: Argument) -> Node:
    assert argument.name
    if argument.is_class:
        return parser.read(argument.name.subscript)
    name = whole_name(argument.value)
    is_state = name and argument.is_assigned and name.base == argument.root.lower() != argument.root
    if name and is_state and parser.scope.is_index(spell(name.subscript)):
        return parser.read(name.subscript)  # X = x_i says that X is in its i-th state
    if name and not (name.subscript or name.superscript or parser.scope.knows(name.text())):
        parser.scope.seen.add(name.text())
        return var(name.text())
    return parser.read(argument.value)


def _run(parser: Reader, variable: Variable, argument: Argument) -> list[tuple[Variable, Node]]:
    """An end of x_1, ..., x_n that is being summed over stands apart. The run's value is its first element."""
    assert argument.name and argument.last
    token, (low, high) = argument.name.token, variable.indices
    single, found = argument.name.text(HOLE), []
    if argument.last.text() in parser.bound:
        found.append((Variable(single, (high,)), parser.read(element(argument.last))))
        high = tidied(high - 1)
    if argument.name.text() in parser.bound:
        found.append((Variable(single, (low,)), parser.read(element(argument.name))))
        low = tidied(low + 1)
    ends = (argument.name.text(), argument.last.text())
    if any(name.startswith(argument.name.base + "_") and name not in ends for name in parser.bound):
        raise Fault(token, "density.inside-a-run", letter=argument.name.base)
    first = Node(Op.CALL, (low,), family(argument.name.base))
    return [(Variable(variable.stem, (low, high)), first), *found]


def note_range(scope: Scope, variable: Variable) -> None:
    """A variable runs over what the givens allow its letter."""
    joints, kind = scope.joints, variable.kind
    if kind in joints.fixed:
        return
    # Classes that are only ever numbered, from the first and with none left out, are all that there are.
    numbers = joints.classes.get(kind, set())
    first = 0 if "0" in numbers else 1
    if len(numbers) > 1 and numbers == {str(first + step) for step in range(len(numbers))} and not scope.knows("K"):
        joints.ranges[kind] = apply(Op.RANGE, num(first), num(first + len(numbers) - 1))
    elif found := declared_range(scope, kind.removesuffix("^{2}").replace(HOLE, "#")):
        is_misleading = found.op in (Op.INTERVAL, Op.MATRICES) and (kind in joints.discrete or kind.endswith("^{2}"))
        if not is_misleading:
            joints.ranges[kind] = found


def declared_range(scope: Scope, name: str) -> Node | None:
    """The set, the integers or the interval that the givens confine a variable or a whole family to."""
    values = scope.declarations[name].values if name in scope.declarations else REALS
    if values.op in (Op.SET, Op.MATRICES):
        return values
    ends, brackets = list(REALS.args), ["(", ")"]
    for sign, limit in _bounds(scope, name):
        side = int(sign in ("<", r"\le"))
        is_strict = sign in ("<", ">")
        ends[side] = tidied(limit + (1 - 2 * side)) if is_strict and values == INTEGERS else limit
        brackets[side] = "()"[side] if is_strict else "[]"[side]
    if values == INTEGERS:
        return apply(Op.RANGE, *ends)
    return None if ends == list(REALS.args) else Node(Op.INTERVAL, ends, "".join(brackets))


def _bounds(scope: Scope, name: str) -> list[tuple[str, Node]]:
    found = []
    for given in scope.givens:
        statement, letters = given.statement, set[Node]()
        while statement.op == Op.ALL:
            letters.add(var(statement.name))
            statement = statement.body
        for part in conjuncts(statement):
            for subject, sign, limit in _comparisons(part):
                is_whole_family = subject.op in (Op.VAR, Op.CALL) and set(subject.args) <= letters
                is_fixed = not limit.has(Op.CALL) and name not in limit.free and not letters & set(limit.parts)
                if subject.name == name and is_whole_family and is_fixed:
                    found.append((sign, limit))
    return found


def _comparisons(statement: Node) -> list[tuple[Node, str, Node]]:
    if statement.op == Op.REL and statement.name not in ("=", r"\ne"):
        left, right = statement.args
        return [(left, statement.name, right), (right, CONVERSE[statement.name], left)]
    choices = statement.args if statement.op == Op.OR else ()
    if not choices or not all(each.name == "=" and each.args[1].op == Op.NUM for each in choices):
        return []
    values = sorted({each.args[1].value for each in choices})
    if len({each.body for each in choices}) > 1 or values[-1] - values[0] != len(values) - 1:
        return []
    return [(choices[0].body, r"\ge", num(values[0])), (choices[0].body, r"\le", num(values[-1]))]


def lone_density(parser: Reader, tokens: Tokens) -> Density | None:
    """The tokens as one density and nothing else."""
    inner = parser.within(tokens)
    call = density_ahead(inner)
    return read_density(inner, call) if call and call.end == len(tokens) else None


def product_of_densities(parser: Reader, tokens: Tokens) -> Node | None:
    inner = parser.within([token for piece in split(tokens, r"\cdot", r"\times") for token in piece])
    found = []
    while call := density_ahead(inner):
        found.append(read_density(inner, call).node())
        inner.at = call.end
    return joined(Op.MUL, found) if found and inner.at == len(inner.tokens) else None
