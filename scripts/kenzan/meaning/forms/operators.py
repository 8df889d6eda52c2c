"""The big operators that bind a variable: sums, products, limits and suprema."""

from dataclasses import dataclass, replace
from functools import reduce

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import ONE, TRUE, Node, apply, bind, conjuncts, joined, rel, substitute, var
from kenzan.meaning.letters.calls import BRACKETS
from kenzan.meaning.letters.names import as_indexed
from kenzan.meaning.letters.ranges import unwritten_domain
from kenzan.meaning.scope import Reader
from kenzan.meaning.statements import as_range, clauses, listed, read_set, read_statement, sides, subjects_of
from kenzan.syntax.ellipsis import DOTS
from kenzan.syntax.names import names_in, script_letters, whole_name
from kenzan.syntax.parser import END, Factor, Form, Operator, product
from kenzan.syntax.tokens import Token, Tokens, spell, split, texts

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
    found = [*map(whole_name, subjects_of(clause))]
    if texts(relations) in (["<"], [r"\ne"]) and _is_summed_too(parser, operator, operands[1]):
        found.append(whole_name(operands[1]))
    if not all(found):
        raise Fault(operator, "operators.variable", operator=operator.text)
    return [name.text() for name in found if name]


def _is_summed_too(parser: Reader, operator: Token, tokens: Tokens) -> bool:
    """`\\sum_{i \\ne j}` runs over pairs, unless j has a meaning outside it."""
    scope, letter = parser.scope, spell(tokens)
    is_fixed = letter in parser.bound or scope.knows(letter) or letter in scope.usage.loose.get(operator.offset, ())
    rest = split(parser.tokens[parser.at :], "+", "-")[0]
    return scope.is_index(letter) and not is_fixed and any(name.text() == letter for name in names_in(rest))


def _only_index(parser: Reader, operator: Token) -> Tokens:
    """A bare `\\sum x_i` runs over the one index of its term that has no other meaning."""
    scope, term = parser.scope, split(parser.tokens[parser.at :], "+", "-")[0]
    letters = {letter for name in names_in(term) for letter in script_letters(name) if letter in scope.indices}
    unbound = [letter for letter in letters - parser.bound or letters if not scope.knows(letter)]
    return [operator.instead(unbound[0], "name")] if len(unbound) == 1 and OPS[operator.text] in TOTALS else []


def _read_below(parser: Reader, operator: Token, below: Tokens, above: Tokens) -> Below:
    lines = [replace(token, text=",") if token.text == "\\\\" else token for token in below]
    subject, *such_that = split(lines, ":", r"\mid")
    found, restrictions = Below({}, []), list[Tokens](such_that)
    for clause in clauses(subject) or [()]:
        operands, relations = sides(clause)
        signs = texts(relations)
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
    signs = texts(relations)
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
    if texts(operands[1]) == ["[ ]"] and len(split(operands[1][0].inside, ",")) == 1:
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


def _indexed(parser: Reader) -> list[Factor] | None:
    operator = parser.token
    if operator.text in (r"\max", r"\min") and parser.peek(1).text in BRACKETS:
        return None
    parser.take()
    under, above = parser.scripts()
    below = _read_below(parser, operator, under or _only_index(parser, operator), above)
    names = list(below.domains)
    body, rest = take_body(parser, *names)
    if operator.text == r"\prod" and not (operator.offset == parser.grouped and parser.token is END):
        end = _end_of_product(parser, body, names)
        body, rest = body[:end], body[end:] + rest
    node = product(body)
    domains = {
        name: written or unwritten_domain(parser, operator, name, node, below.conditions, names)
        for name, written in below.domains.items()
    }
    condition = joined(Op.AND, below.conditions)
    for name in reversed(names):
        node, condition = _bound(operator, name, node, domains[name], condition), TRUE
    return [Factor(node, operator, big=True), *rest]


def _bound(operator: Token, name: str, body: Node, domain: Node, condition: Node) -> Node:
    op, domain = OPS[operator.text], as_range(domain)
    is_listed = domain.op == Op.VALUES and domain.args and all(item.op == Op.NUM for item in domain.args)
    if is_listed and condition == TRUE:
        values = sorted(set(domain.args), key=lambda item: item.value)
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
    name = whole_name(operands[0], parser.scope.usage.iterated)
    if not name or texts(relations) not in ([r"\to"], [r"\searrow"], [r"\nearrow"]):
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
