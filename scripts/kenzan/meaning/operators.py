"""The big operators that bind a variable: sums, products, limits and suprema."""

from dataclasses import dataclass, replace
from functools import reduce

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import (
    INFINITY,
    ONE,
    REALS,
    TRUE,
    Node,
    apply,
    bind,
    conjuncts,
    infinite,
    joined,
    rel,
    substitute,
    var,
)
from kenzan.meaning.calls import BRACKETS
from kenzan.meaning.names import as_indexed
from kenzan.meaning.ranges import first_index, index_range, is_subscript, natural_domain, stated_of
from kenzan.meaning.scope import Reader
from kenzan.meaning.statements import clauses, listed, read_set, read_statement, sides
from kenzan.syntax.ellipsis import DOTS
from kenzan.syntax.names import names_in, whole_name
from kenzan.syntax.parser import END, Factor, Form, Operator, product
from kenzan.syntax.tokens import Token, Tokens, spell, split

__all__ = ["EXTREMES", "INDEXED", "natural_domain", "read_approach", "take_body"]

OPS = {r"\sum": Op.SUM, r"\prod": Op.PROD, r"\sup": Op.SUP, r"\inf": Op.INF, r"\max": Op.GREATEST, r"\min": Op.LEAST}
TOTALS = {Op.SUM: Op.ADD, Op.PROD: Op.MUL}


@dataclass
class Below:
    """What stands under an operator."""

    domains: dict[str, Node | None]  # of each variable, where it is written as `i = 1` or `w \in W`
    conditions: list[Node]


def take_body(parser: Reader, *names: str) -> tuple[list[Factor], list[Factor]]:
    """The rest of the term, cut before a big operator if nothing from there on uses the names."""
    inner = replace(parser, bound=parser.bound.union(names))
    factors = [Factor(inner.signed(inner.term), parser.token)] if parser.token.text == "-" else inner.factors()
    parser.at = inner.at
    for index in range(1, len(factors)):
        if factors[index].big and not any(factor.node.free & set(names) for factor in factors[index:]):
            return factors[:index], factors[index:]
    return factors, []


def _variables(parser: Reader, operator: Token, clause: Tokens) -> list[str]:
    """The variables that `i = 1`, `w \\in W`, `1 \\le i < j \\le n`, `k \\ne j` or a bare `i, j` introduces."""
    if len(clause) == 1 and clause[0].text == "( )":
        clause = clause[0].inside
    operands, relations = sides(clause)
    subjects = operands[1:-1] or operands[:1]
    if len(operands) == 2 and relations[0].text in ("<", r"\ne") and _is_summed_too(parser, operator, operands[1]):
        subjects = operands
    found = [whole_name(piece) for subject in subjects for piece in split(subject, ",")]
    if not all(found):
        raise Fault(operator, "operators.variable", operator=operator.text)
    return [name.text() for name in found if name]


def _is_summed_too(parser: Reader, operator: Token, tokens: Tokens) -> bool:
    """`\\sum_{i \\ne j}` runs over pairs, unless j has a meaning outside it."""
    scope, letter = parser.scope, spell(tokens)
    is_fixed = letter in parser.bound or scope.knows(letter) or letter in scope.usage.loose.get(operator.offset, ())
    rest = split(parser.tokens[parser.at :], "+", "-")[0]
    return scope.is_index(letter) and not is_fixed and any(name.text() == letter for name in names_in(rest))


def _read_below(parser: Reader, operator: Token, below: Tokens, above: Tokens) -> Below:
    lines = [replace(token, text=",") if token.text == "\\\\" else token for token in below]
    subject, *such_that = split(lines, ":", r"\mid")
    found, restrictions = Below({}, []), list[Tokens](such_that)
    for clause in clauses(subject) or [()]:
        operands, relations = sides(clause)
        signs = [token.text for token in relations]
        is_new = not parser.bound.union(found.domains) & {name.text() for name in names_in(operands[0])}
        if found.domains and not (signs in (["="], [r"\in"]) and is_new and whole_name(operands[0])):
            restrictions.append(clause)
            continue
        written = _written_domain(parser.within(clause, *found.domains), operator, clause, above)
        variables = _variables(parser, operator, clause)
        if written and written.op == Op.SET and OPS[operator.text] in TOTALS:
            written = _class_of(parser, operands[1], variables, found.conditions) or written
        found.domains |= dict.fromkeys(variables, written)
        if signs and (not written or signs in ([r"\ne"], ["<"])):
            restrictions.append(clause)
    for clause in restrictions:
        found.conditions += conjuncts(read_statement(parser.within(clause, *found.domains), clause))
    parser.scope.bound_at.update(name.token.offset for name in names_in(below) if name.text() in found.domains)
    return found


def _written_domain(parser: Reader, operator: Token, clause: Tokens, above: Tokens) -> Node | None:
    operands, relations = sides(clause)
    signs = [token.text for token in relations]
    if signs == ["="] and above:
        return apply(Op.RANGE, parser.read(operands[1]), parser.read(above))
    if signs == ["="] and len(items := split(operands[1], ",")) > 1:
        return listed(parser, items)
    if above and signs in ([], [r"\ne"], ["<"]):
        return apply(Op.RANGE, ONE, parser.read(above))
    if above or signs == ["="]:
        raise Fault(operator, "operators.range-form", operator=operator.text)
    if signs != [r"\in"]:
        return None
    if [token.text for token in operands[1]] == ["[ ]"] and len(split(operands[1][0].inside, ",")) == 1:
        return apply(Op.RANGE, ONE, parser.read(operands[1][0].inside))
    return read_set(parser, operands[1])


def _class_of(parser: Reader, tokens: Tokens, variables: list[str], conditions: list[Node]) -> Node | None:
    """The sets `C_k` are parts of one set, and a family with the indices k and n says which of them hold n."""
    name = whole_name(tokens)
    indexed = as_indexed(name, parser.scope) if name else None
    if not (name and indexed):
        return None
    indices = [parser.read(index) for index in indexed.indices]
    conditions += [rel(Node(Op.CALL, [*indices, var(each)], indexed.template), ">", 0) for each in variables]
    return Node(Op.SET, name=rf"\bigcup {name.base}")


def _bounds(name: str, conditions: list[Node]) -> tuple[list[Node], list[Node]]:
    """The conditions that bound a variable from below, and from above."""
    lows, highs = [], []
    for part in (part for part in conditions if part.op == Op.REL and part.name not in ("=", r"\ne")):
        smaller, larger = part.args if part.name in ("<", r"\le") else part.args[::-1]
        lows += [part] if larger == var(name) and name not in smaller.free else []
        highs += [part] if smaller == var(name) and name not in larger.free else []
    return lows, highs


def _other_side(part: Node, name: str) -> Node:
    return part.args[part.args[0] == var(name)]


def _between(name: str, conditions: list[Node], later: list[str], whole: bool) -> Node | None:
    """Turn the conditions that bound a variable into its domain, and take them off the list."""
    lows, highs = _bounds(name, conditions)
    ends = [next((part for part in side if part.free.isdisjoint(later)), None) for side in (lows, highs)]
    if not any(ends):
        return None
    limits, brackets = [-INFINITY, INFINITY], ["(", ")"]
    for side, part in enumerate(ends):
        if part:
            conditions.remove(part)
            limits[side] = _other_side(part, name)
            if part.name in (r"\le", r"\ge"):
                brackets[side] = "[]"[side]
            elif whole:
                limits[side] += 1 - 2 * side
    if whole and not ends[1] and highs:  # in 1 <= i < j <= n, i ends where j does
        follower = _other_side(highs[0], name).name
        limits[1] = next((_other_side(part, follower) for part in _bounds(follower, conditions)[1]), INFINITY)
    return apply(Op.RANGE, *limits) if whole else Node(Op.INTERVAL, limits, "".join(brackets))


def _is_whole(parser: Reader, operator: Token, name: str, body: Node, conditions: list[Node]) -> bool:
    """Whether the variable takes only integers. The m of `\\min_m` is a mean; a k may be either."""
    scope = parser.scope
    if OPS[operator.text] in TOTALS or scope.is_integer(name):
        return True
    if name not in scope.indices:
        return False
    ends = [_other_side(part, name) for side in _bounds(name, conditions) for part in side]
    if is_subscript(scope, name, body) or any(map(scope.is_integer, frozenset[str]().union(*(e.free for e in ends)))):
        return True
    if name in "ijn" and ends:
        return True
    if name == "m" or name in scope.declared:
        return False
    return parser.ambiguous(operator, rf"{name} \in \mathbb{{N}}", rf"{name} \in \mathbb{{R}}")


def _domain(parser: Reader, operator: Token, name: str, body: Node, below: Below) -> Node:
    """Where none is written: the functions, the conditions, the givens, and last the page's other sums may tell."""
    scope, later = parser.scope, list(below.domains)[list(below.domains).index(name) + 1 :]
    natural = natural_domain(scope, name, body)
    if natural and not any(_bounds(name, below.conditions)):
        return natural
    if scope.shape(name):
        return scope.declarations[name].values if name in scope.declarations else Node(Op.MATRICES, scope.shape(name))
    whole = _is_whole(parser, operator, name, body, below.conditions)
    if bounded := _between(name, below.conditions, later, whole):
        return _closed(parser, operator, name, body, bounded) if whole else bounded
    if natural:
        return natural
    stated = stated_of(scope, name)
    if choice := next((part for part in stated if part.op == Op.OR and _is_choice(part, name)), None):
        return Node(Op.VALUES, (part.args[1] for part in choice.args))
    if not whole:
        return _between(name, stated, [], whole) or REALS
    if all(_bounds(name, stated)):
        return _between(name, stated, [], whole) or REALS
    return index_range(parser, operator, name, body)


def _closed(parser: Reader, operator: Token, name: str, body: Node, bounded: Node) -> Node:
    """`j < i` starts at 1, and `j > i` ends where i does. `n \\ge 1` has no end."""
    low, high = bounded.args
    if infinite(low):
        return apply(Op.RANGE, first_index(parser, operator, name, body, *high.free), high)
    running = sorted(letter for letter in low.free if letter in parser.scope.indices and not parser.scope.knows(letter))
    if infinite(high) and running:
        return apply(Op.RANGE, low, index_range(parser, operator, name, body, *running).args[1])
    return bounded


def _is_choice(statement: Node, name: str) -> bool:
    return all(part.op == Op.REL and part.name == "=" and part.body == var(name) for part in statement.args)


def _indexed(parser: Reader) -> list[Factor] | None:
    operator = parser.token
    if operator.text in (r"\max", r"\min") and parser.peek(1).text in BRACKETS:
        return None
    parser.take()
    below = _read_below(parser, operator, *parser.scripts())
    names = list(below.domains)
    body, rest = take_body(parser, *names)
    if operator.text == r"\prod" and not (operator.offset == parser.grouped and parser.token is END):
        end = _end_of_product(parser, body, names)
        body, rest = body[:end], body[end:] + rest
    node = product(body)
    domains = {name: written or _domain(parser, operator, name, node, below) for name, written in below.domains.items()}
    for name in reversed(names):
        node = _bound(
            operator, name, node, domains[name], joined(Op.AND, below.conditions) if name == names[-1] else TRUE
        )
    return [Factor(node, operator, big=True), *rest]


def _bound(operator: Token, name: str, body: Node, domain: Node, condition: Node) -> Node:
    op = OPS[operator.text]
    if domain.op == Op.VALUES and domain.args and all(item.op == Op.NUM for item in domain.args):
        values = sorted(set(domain.args), key=lambda item: item.value)
        if [item.value for item in values] == list(range(int(values[0].value), int(values[0].value) + len(values))):
            domain = apply(Op.RANGE, values[0], values[-1])
        elif condition == TRUE:
            return _written_out(op, [substitute(body, {name: value}) for value in values])
    if domain.op == Op.VALUES or (op in TOTALS and domain.op in (Op.INTERVAL, Op.MATRICES)):
        raise Fault(operator, "operators.range-kind", operator=operator.text)
    return bind(op, name, body, domain, condition)


def _written_out(op: Op, terms: list[Node]) -> Node:
    if op in TOTALS:
        return joined(TOTALS[op], terms)
    return reduce(lambda a, b: apply(Op.MAX if op in (Op.SUP, Op.GREATEST) else Op.MIN, a, b), terms)


def _end_of_product(parser: Reader, body: list[Factor], names: list[str]) -> int:
    uses = [bool(factor.node.free & set(names)) for factor in body]
    doubtful = any(uses) and not uses[-1]
    if doubtful and parser.ambiguous(body[-1].token, r"\left(\prod_i a_i\right) b", r"\prod_i \left(a_i b\right)"):
        return len(uses) - uses[::-1].index(True)
    return len(uses)


def read_approach(parser: Reader, tokens: Tokens) -> tuple[str, Node] | None:
    """`n \\to \\infty`, or `x \\to 0^+` from one side."""
    operands, relations = sides(tokens)
    name = whole_name(operands[0])
    if not name or [token.text for token in relations] not in ([r"\to"], [r"\searrow"], [r"\nearrow"]):
        return None
    target, side = operands[1], {r"\searrow": "+", r"\nearrow": "-"}.get(relations[0].text, "")
    for suffix, mark in ((1, "^{%s}"), (1, "%s"), (2, "%s0")):
        for sign in "+-":
            if spell(target[-suffix:]) == mark % sign:
                target, side = target[:-suffix] or target[-1:], sign
    point = parser.read(target)
    if point.has(Op.INFINITY):
        side = "integer" if parser.scope.is_integer(name.text()) else ""
    return name.text(), Node(Op.APPROACH, (point,), side)


def _limit(parser: Reader) -> list[Factor]:
    operator = parser.take()
    below, above = parser.scripts()
    approach = read_approach(parser, below)
    if not approach or above:
        raise Fault(operator, "operators.limit")
    body, rest = take_body(parser, approach[0])
    return [Factor(bind(Op.LIM, approach[0], product(body), approach[1]), operator, big=True), *rest]


def _extreme(parser: Reader) -> Node:
    operator, bracket = parser.take(), parser.take()
    terms = [DOTS if spell(piece) == r"\dots" else parser.read(piece) for piece in split(bracket.inside, ",")]
    if len(terms) < 2:
        raise Fault(operator, "operators.variable", operator=operator.text)
    return _written_out(OPS[operator.text], parser.within(bracket.inside).without_dots(OPS[operator.text], terms))


INDEXED: dict[str, Operator] = {**dict.fromkeys(OPS, _indexed), r"\lim": _limit}
EXTREMES: dict[str, Form] = {r"\max": _extreme, r"\min": _extreme}
