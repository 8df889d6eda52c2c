"""Parse conditions and sets: `0 < p < 1`, `a, b > 0`, `n \\in \\mathbb{N}`, `x = 1 \\lor x = -1`."""

from collections.abc import Callable
from itertools import pairwise, product

from kenzan.core.diagnostic import Fault
from kenzan.core.linear import gap
from kenzan.core.op import Op
from kenzan.core.tree import (
    BINDERS,
    INFINITY,
    INTEGERS,
    ONE,
    REALS,
    TRUE,
    ZERO,
    Node,
    apply,
    infinite,
    joined,
    negated,
    num,
    rel,
    within,
)
from kenzan.meaning.linear import arrays
from kenzan.meaning.scope import Reader
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import whole_name
from kenzan.syntax.phrases import OTHERWISE, in_symbols, wording
from kenzan.syntax.spelling import AND, OR, ORDERINGS
from kenzan.syntax.tokens import Token, Tokens, rewritten, spell, split, texts, walk, word_of

NUMBER_SETS = {
    r"\mathbb{R}": REALS,
    r"\mathbb{Z}": INTEGERS,
    r"\mathbb{N}": apply(Op.RANGE, ONE, INFINITY),
    r"\mathbb{N}_{0}": apply(Op.RANGE, ZERO, INFINITY),
    r"\mathbb{Z}_{\ge 0}": apply(Op.RANGE, ZERO, INFINITY),
    r"\mathbb{Z}_{>0}": apply(Op.RANGE, ONE, INFINITY),
    r"\mathbb{R}_{\ge 0}": Node(Op.INTERVAL, (ZERO, INFINITY), "[)"),
    r"\mathbb{R}_{>0}": Node(Op.INTERVAL, (ZERO, INFINITY), "()"),
}
TOTAL = {Op.NUM, Op.VAR, Op.CALL, Op.NAMED, Op.ENTRY, Op.ADD, Op.MUL, Op.POW, Op.EXP, Op.ABS, Op.NORM, Op.TRANSPOSE}
DOUBLE_SIGNS = ({r"\pm": "+", r"\mp": "-"}, {r"\pm": "-", r"\mp": "+"})


def read_set(parser: Reader, tokens: Tokens) -> Node:
    """A domain of the tree, `matrices`, or `values` for a set that is listed."""
    text = spell(tokens)
    if text in NUMBER_SETS:
        return NUMBER_SETS[text]
    if text.replace("^", "_") == r"\mathbb{R}_{+}":
        parser.ambiguous(tokens[0], r"(0, \infty)", r"[0, \infty)")
        return NUMBER_SETS[r"\mathbb{R}_{>0}"]
    if len(tokens) == 2 and (tokens[0].text, tokens[1].text) == (r"\mathbb{R}", "^"):
        sizes = [parser.read(size) for size in split(tokens[1].inside, r"\times")]
        return apply(Op.MATRICES, *[*sizes, ONE][:2])
    if len(tokens) == 1 and tokens[0].kind == "bracket":
        items = split(tokens[0].inside, ",")
        if tokens[0].text == r"\{ \}":
            return listed(parser, items)
        if len(items) == 2 and tokens[0].text[0] in "([":
            return Node(Op.INTERVAL, map(parser.read, items), tokens[0].text.replace(" ", ""))
    if (name := whole_name(tokens)) and not text.startswith(r"\mathbb"):
        return Node(Op.SET, name=name.text())
    raise Fault(parser.within(tokens).where, "statements.bad-set", text=text)


def listed(parser: Reader, items: list[list[Token]]) -> Node:
    spelled = [spell(item) for item in items]
    if r"\dots" not in spelled[1:]:
        return apply(Op.VALUES, *map(parser.read, items))
    first = [parser.read(item) for item in items[: spelled.index(r"\dots", 1)]]
    last = [parser.read(item) for item in items[len(first) + 1 :] if spell(item) != r"\dots"]
    is_whole = all(end.op != Op.NUM or end.value.denominator == 1 for end in (*first, *last))
    if not is_whole or any(
        gap(b, a) != 1 and b != a + 1 and a != b - 1 for a, b in [*pairwise(first), *pairwise(last)]
    ):
        raise Fault(items[0][0], "statements.bad-dots")
    return apply(Op.RANGE, first[0], last[-1] if last else INFINITY)


def as_range(domain: Node) -> Node:
    """A list of consecutive integers as their range. Any other set stays as it is."""
    if domain.op != Op.VALUES or not domain.args or any(item.op != Op.NUM for item in domain.args):
        return domain
    values = sorted({item.value for item in domain.args})
    is_consecutive = values == list(range(int(values[0]), int(values[0]) + len(values)))
    return apply(Op.RANGE, num(values[0]), num(values[-1])) if is_consecutive else domain


def membership(value: Node, domain: Node) -> Node:
    if domain.op != Op.VALUES:
        return joined(Op.AND, within(value, domain))
    whole = all(item.op == Op.NUM and item.value.denominator == 1 for item in domain.args)
    choice = joined(Op.OR, (rel(value, "=", item) for item in domain.args))
    return joined(Op.AND, [*(within(value, INTEGERS) if whole else []), choice])


def sides(tokens: Tokens, parts_them: Callable[[Token], bool] = is_relation) -> tuple[list[list[Token]], list[Token]]:
    """The sides of a chain, and the relations between them."""
    cuts = [at for at, token in enumerate(tokens) if parts_them(token)]
    ends = pairwise([-1, *cuts, len(tokens)])
    return [[*tokens[before + 1 : after]] for before, after in ends], [tokens[at] for at in cuts]


def subjects_of(tokens: Tokens) -> list[Tokens]:
    """What `i = 1`, `w \\in W`, `0 < a < b < 1` or a bare `i, j` speaks of."""
    operands = sides(tokens)[0]
    return [piece for operand in operands[1:-1] or operands[:1] for piece in split(operand, ",", "\\\\")]


def clauses(tokens: Tokens) -> list[Tokens]:
    """Cut at the commas that part statements, and not at those of `a, b > 0`, `0 < a, b < 1` or `i = 1, \\dots, n`."""
    found: list[list[Token]] = []
    pending: list[Token] = []
    comma = Token(",", 0, 0)
    for piece in split(tokens, ","):
        if not any(map(is_relation, piece)):
            if found and not pending and (r"\dots" in spell(piece) + spell(found[-1][-1:]) or spell(piece).isdigit()):
                found[-1] += [comma, *piece]
            else:
                pending += [*piece, comma]
        elif found and _encloses(found[-1], piece):
            found[-1] += [comma, *pending, *piece]
            pending = []
        else:
            found.append(pending + piece)
            pending = []
    if pending[:-1]:
        found[-1:] = [[*found[-1], comma, *pending[:-1]] if found else pending[:-1]]
    return [*found]


def _encloses(before: Tokens, after: Tokens) -> bool:
    (low, *middle), first = sides(before)
    (subject, *_), second = sides(after)
    rising = len(first) == len(second) == 1 and {first[0].text, second[0].text} <= {"<", r"\le"}
    return rising and spell(low).lstrip("-")[:1].isdigit() and bool(whole_name(middle[0]) and whole_name(subject))


def read_statement(parser: Reader, tokens: Tokens) -> Node:
    for op, words in ((Op.OR, OR), (Op.AND, AND)):
        if not words.isdisjoint(texts(tokens)):
            parts = split([token.instead(token.text) if token.text in words else token for token in tokens], *words)
            return joined(op, [read_statement(parser, part) for part in parts])
    if len(tokens) == 1 and tokens[0].kind == "bracket":
        return read_statement(parser, tokens[0].inside)
    if len(tokens) == 1 and tokens[0].kind == "table":  # a system of equations
        return joined(Op.AND, [read_statement(parser, _nested(row)) for row in tokens[0].parts])
    if not any(map(is_relation, tokens)):
        raise Fault(parser.within(tokens).where, "statements.no-relation")
    found = clauses(tokens)
    if sum(map(has_double_sign, found)) > 1 and "=" in texts(tokens):  # the signs go together
        return _with_either_sign(parser, Op.OR, tokens)
    return joined(Op.AND, [_clause(parser, clause) for clause in found])


def _with_either_sign(parser: Reader, op: Op, tokens: Tokens) -> Node:
    def read(signs: dict[str, str]) -> Node:
        signed = rewritten(tokens, lambda token: token.instead(signs[token.text]) if token.text in signs else token)
        return read_statement(parser, signed)

    return Node(op, map(read, DOUBLE_SIGNS))


def has_double_sign(tokens: Tokens) -> bool:
    return any(token.text in DOUBLE_SIGNS[0] for token in walk(tokens))


def read_claim(parser: Reader, tokens: Tokens) -> Node:
    """`(a \\pm b)^2 = ...` claims two identities, where `x = \\pm 1` and a condition `x \\pm 1 = 0` offer a choice."""
    if has_double_sign(sides(tokens)[0][0]):
        return _with_either_sign(parser, Op.AND, tokens)
    return read_statement(parser, tokens)


def _clause(parser: Reader, tokens: Tokens) -> Node:
    if has_double_sign(tokens):
        return _with_either_sign(parser, Op.OR if "=" in texts(tokens) else Op.AND, tokens)
    operands, relations = sides(tokens)
    found: list[Node] = []
    for (left, right), sign in zip(pairwise(operands), relations, strict=True):
        subjects = [parser.read(subject) for subject in split(left, ",")]
        if sign.text in (r"\in", r"\notin"):
            members = [_member(subject, read_set(parser, right)) for subject in subjects]
            found += members if sign.text == r"\in" else map(negated, members)
        elif sign.text == "=" and len(items := split(right, ",")) > 1:
            is_paired = len(subjects) == len(items) and r"\dots" not in map(spell, items)
            if is_paired and not all(parser.scope.is_index(subject.name) for subject in subjects):
                raise Fault(sign, "statements.two-lists")
            found += [_one_of(parser, subject, listed(parser, items)) for subject in subjects]
        elif sign.text in ORDERINGS:
            pairs = product(subjects, [parser.read(item) for item in split(right, ",")])
            found += [_compared(a, sign.text, b) for a, b in pairs]
        else:
            raise Fault(sign, "statements.bad-relation", sign=sign.text)
    return joined(Op.AND, found)


def _one_of(parser: Reader, subject: Node, values: Node) -> Node:
    """The roots in `x = 1, -1` only happen to be integers."""
    if values.op == Op.VALUES and not parser.scope.is_index(subject.name):
        return joined(Op.OR, (rel(subject, "=", value) for value in values.args))
    return membership(subject, values)


def _compared(low: Node, sign: str, high: Node) -> Node:
    if sign == "<" and high == INFINITY:
        return _finite(low)
    is_open_below = sign == "<" and low == -INFINITY and not high.has(*BINDERS, Op.EXPECT, Op.INFINITY)
    return _finite(high) if is_open_below else rel(low, sign, high)


def _finite(value: Node) -> Node:
    """`< \\infty` says nothing of a letter, but that a quotient is defined and that a series converges."""
    if value.has(*BINDERS, Op.EXPECT, Op.INFINITY):
        return rel(value, "<", INFINITY)
    exponents = [part.args[1] for part in value.parts if part.op == Op.POW]
    is_total = value.ops <= TOTAL and all(each.op == Op.NUM and each.name.isdigit() for each in exponents)
    return TRUE if is_total else rel(value, "=", value)


def _member(value: Node, domain: Node) -> Node:
    """To lie in an interval without an end is still to be finite. A bound on a concrete formula shows that too."""
    bounds = membership(value, domain)
    is_endless = domain.op == Op.INTERVAL and any(map(infinite, domain.args))
    is_unshown = bounds == TRUE or infinite(value) or (value.has(Op.CALL) and value.has(*BINDERS, Op.EXPECT))
    return joined(Op.AND, [_finite(value), bounds]) if is_endless and is_unshown else bounds


def _table(parser: Reader) -> Node:
    table = parser.take()
    rows = cells_of(table)
    if table.text == "cases":
        found = [_case(parser, row, table) for row in rows]
        if sum(condition == TRUE for _, condition in found) > 1:
            raise Fault(table, "statements.no-case-condition")
        return apply(Op.CASES, *(part for case in sorted(found, key=lambda case: case[1] == TRUE) for part in case))
    if len({len(row) for row in rows}) != 1:
        raise Fault(table, "statements.ragged-matrix")
    matrix = arrays.written_out(map(parser.read, row) for row in rows)
    return apply(Op.DET, matrix) if table.text == "vmatrix" else matrix


def cells_of(table: Token) -> list[list[Tokens]]:
    return [[_nested(cell) for cell in split(row, "&")] for row in table.parts]


def _nested(cell: Tokens) -> Tokens:
    tokens = list(nest(cell))
    while tokens and tokens[-1].text in (",", ".", ";"):
        tokens.pop()
    return tokens


def _case(parser: Reader, cells: list[Tokens], table: Token) -> tuple[Node, Node]:
    value, *rest = [cell for cell in cells if cell] or [()]
    written: Tokens = [token for cell in rest for token in cell]
    if not written:
        raise Fault(table, "statements.no-case-condition")
    if texts(formula := [token for token in written if token.kind != "text"]) == ["( )"]:  # these brackets say nothing
        written = [part for token in written for part in (token.inside if token is formula[0] else [token])]
    if OTHERWISE.fullmatch(wording(written)) and all(word_of(token) or token.text == "." for token in written):
        return parser.read(value), TRUE
    condition = in_symbols(written)
    if not condition:
        raise Fault(written[0], "rows.condition-in-words", words=wording(written))
    return parser.read(value), read_statement(parser, condition)


TABLES = {"table": _table}
