"""The big operators that bind an index: sums, products, limits and suprema."""

from dataclasses import replace
from functools import reduce

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.tree import INFINITY, INTEGERS, ONE, REALS, TRUE, Node, apply, bind, conjuncts, joined, rel, var
from kenzan.meaning.calls import BRACKETS
from kenzan.meaning.scope import Given, Reader, Scope
from kenzan.meaning.statements import clauses, listed, read_set, read_statement, sides
from kenzan.syntax.names import whole_name
from kenzan.syntax.parser import Factor, product
from kenzan.syntax.tokens import Token, Tokens, spell, split

OPS = {r"\sum": Op.SUM, r"\prod": Op.PROD, r"\sup": Op.SUP, r"\inf": Op.INF, r"\max": Op.GREATEST, r"\min": Op.LEAST}
SOME_COUNT = r"N_{*}"  # the length of a sum whose range the page never gives


def take_body(parser: Reader, *names: str) -> tuple[list[Factor], list[Factor]]:
    """The rest of the term, cut before a big operator if nothing from there on uses the names."""
    inner = replace(parser, bound=parser.bound.union(names))
    factors = [Factor(inner.signed(inner.term), parser.token)] if parser.token.text == "-" else inner.factors()
    parser.at = inner.at
    for index in range(1, len(factors)):
        if factors[index].big and not any(factor.node.free & set(names) for factor in factors[index:]):
            return factors[:index], factors[index:]
    return factors, []


def natural_domain(scope: Scope, name: str, *uses: Node) -> Node | None:
    """The set that a variable runs over when none is written: that of the functions that it is given to."""
    for node in (node for use in uses if name in use.free for node in use.parts):
        if node.op == Op.CALL and node.name in scope.declarations:
            domains = list(zip(node.args, scope.declarations[node.name].domain, strict=False))
            for arg, domain in domains[node.name.count("#") :]:
                if arg == var(name) and domain != REALS:
                    return domain
    declared = scope.declarations.get(name)
    return declared.values if declared and declared.values.op == Op.SET else None


def _variables(parser: Reader, operator: Token, clause: Tokens) -> list[str]:
    """The variables that `i = 1`, `w \\in W`, `1 \\le i < j \\le n`, `k \\ne j` or a bare `i, j` introduces."""
    operands, relations = sides(clause)
    subjects = operands[1:-1] if len(operands) > 2 else operands[:1]
    if len(operands) == 2 and relations[0].text in ("<", r"\ne") and parser.scope.is_index(other := spell(operands[1])):
        subjects += [operands[1]] * (other not in parser.bound and not parser.scope.knows(other))
    found = [whole_name(piece) for subject in subjects for piece in split(subject, ",")]
    if not all(found):
        cause = f"`{operator.text}` で動かす変数が分かりません。"
        raise Fault(operator.offset, cause + r"`_{i=1}^{n}` や `_{w \in W}` のように書いてください。")
    return [name.text() for name in found if name]


def _between(name: str, conditions: list[Node], later: list[str], whole: bool) -> Node | None:
    """Turn the conditions that bound a variable into its domain, and take them off the list."""
    lows = [part for part in conditions if part.name in ("<", r"\le") and part.args[1] == var(name)]
    lows += [part for part in conditions if part.name in (">", r"\ge") and part.args[0] == var(name)]
    highs = [part for part in conditions if part.name in ("<", r"\le") and part.args[0] == var(name)]
    ends = [[part for part in side if not part.free & set(later)][:1] for side in (lows, highs)]
    if not (ends[0] or (ends[1] and not whole)):
        return None
    limits, brackets = [-INFINITY, INFINITY], ["(", ")"]
    for side, part in ((index, end[0]) for index, end in enumerate(ends) if end):
        conditions.remove(part)
        limits[side] = part.args[part.args[0] == var(name)]
        if part.name in (r"\le", r"\ge"):
            brackets[side] = "[]"[side]
        elif whole:
            limits[side] += 1 - 2 * side
    if whole and not ends[1] and highs:  # in 1 <= i < j <= n, i ends where j does
        tops = [part.args[1] for part in conditions if part.name == r"\le" and part.args[0] == highs[0].args[1]]
        limits[1] = tops[0] if tops else limits[1]
    return apply(Op.RANGE, *limits) if whole else Node(Op.INTERVAL, limits, "".join(brackets))


def _written_domain(parser: Reader, operator: Token, clause: Tokens, above: Tokens) -> Node | None:
    operands, relations = sides(clause)
    signs = [token.text for token in relations]
    if signs == ["="] and (above or r"\dots" in spell(clause)):
        if not above:
            return listed(parser, split(operands[1], ","))
        return apply(Op.RANGE, parser.read(operands[1]), parser.read(above))
    if above and signs in ([], [r"\ne"]):
        return apply(Op.RANGE, ONE, parser.read(above))
    if above or signs == ["="]:
        raise Fault(operator.offset, f"`{operator.text}` の範囲を読めません。`_{{i=1}}^{{n}}` の形で書いてください。")
    return read_set(parser, operands[1]) if signs == [r"\in"] else None


def _implied_domain(parser: Reader, operator: Token, name: str, body: Node) -> Node:
    scope = parser.scope
    if domain := natural_domain(scope, name, body):
        return domain
    if operator.text not in (r"\sum", r"\prod") and not scope.is_index(name):
        return REALS
    ranges = scope.ranges.get(name) or set().union(*scope.ranges.values())
    if len(ranges) > 1:
        raise Fault(operator.offset, f"`{name}` の範囲を決められません。`_{{{name}=1}}^{{n}}` のように書いてください。")
    if not ranges and SOME_COUNT not in scope.declarations:
        scope.declarations[SOME_COUNT] = Declaration(SOME_COUNT, INTEGERS)
        scope.givens.append(Given(rel(var(SOME_COUNT), r"\ge", 1), rf"{SOME_COUNT} \in \mathbb{{N}}"))
    return next(iter(ranges), apply(Op.RANGE, ONE, var(SOME_COUNT)))


def _indexed(parser: Reader) -> list[Factor] | None:
    operator = parser.token
    if operator.text in (r"\max", r"\min") and parser.peek(1).text in BRACKETS:
        return None
    parser.take()
    below, above = parser.scripts()
    first, *others = clauses([replace(token, text=",") if token.text == "\\\\" else token for token in below]) or [()]
    names = _variables(parser, operator, first)
    written = _written_domain(parser, operator, first, above)
    restrictions = [first] * bool(sides(first)[1] and (not written or r"\ne" in spell(first))) + others
    conditions = [
        part for clause in restrictions for part in conjuncts(read_statement(parser.within(clause, *names), clause))
    ]
    body, rest = take_body(parser, *names)
    if operator.text == r"\prod":
        end = _end_of_product(parser, body, names)
        body, rest = body[:end], body[end:] + rest
    node, domains = product(body), []
    for index, name in enumerate(names):
        whole = operator.text in (r"\sum", r"\prod") or parser.scope.is_index(name)
        domain = written or _between(name, conditions, names[index + 1 :], whole)
        if domain and domain.op == Op.RANGE and domain.free <= parser.scope.declared:
            parser.scope.ranges.setdefault(name, set()).add(domain)
        domains.append(domain or _implied_domain(parser, operator, name, node))
    for name, domain in reversed(list(zip(names, domains, strict=True))):
        node = _bound(operator, name, node, domain, joined(Op.AND, conditions) if name == names[-1] else TRUE)
    return [Factor(node, operator, big=True), *rest]


def _bound(operator: Token, name: str, body: Node, domain: Node, condition: Node) -> Node:
    op = OPS[operator.text]
    if domain.op == Op.VALUES and all(item.op == Op.NUM and item.value.denominator == 1 for item in domain.args):
        values = sorted({item.value for item in domain.args})
        if values[-1] - values[0] == len(values) - 1:
            domain = apply(Op.RANGE, *(f(domain.args, key=lambda item: item.value) for f in (min, max)))
    if domain.op in (Op.VALUES, Op.MATRICES) or (op in (Op.SUM, Op.PROD) and domain.op == Op.INTERVAL):
        raise Fault(operator.offset, f"この範囲の `{operator.text}` は検算できません。整数の範囲で書いてください。")
    return bind(op, name, body, domain, condition)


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
    declared = parser.scope.declarations.get(name.text())
    if point.has(Op.INFINITY):
        side = "integer" if declared and declared.values == INTEGERS else ""
    return name.text(), Node(Op.APPROACH, (point,), side)


def _limit(parser: Reader) -> list[Factor]:
    operator = parser.take()
    approach = read_approach(parser, parser.scripts()[0])
    if not approach:
        raise Fault(operator.offset, r"極限の行き先を読めません。`\lim_{n \to \infty}` のように書いてください。")
    body, rest = take_body(parser, approach[0])
    return [Factor(bind(Op.LIM, approach[0], product(body), approach[1]), operator, big=True), *rest]


def _extreme(parser: Reader) -> Node:
    op = Op.MAX if parser.take().text == r"\max" else Op.MIN
    return reduce(lambda a, b: apply(op, a, b), parser.arguments(parser.take()))


INDEXED = {**dict.fromkeys(OPS, _indexed), r"\lim": _limit}
EXTREMES = {r"\max": _extreme, r"\min": _extreme}
