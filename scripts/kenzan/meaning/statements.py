"""Parse conditions and sets: `0 < p < 1`, `a, b > 0`, `n \\in \\mathbb{N}`, `x = 1 \\lor x = -1`."""

from dataclasses import replace
from itertools import pairwise, product

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import INFINITY, INTEGERS, ONE, REALS, TRUE, ZERO, Node, apply, joined, negated, rel, within
from kenzan.meaning.scope import Reader
from kenzan.syntax.brackets import nest
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import whole_name
from kenzan.syntax.spelling import AND, OR, ORDERINGS
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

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
    cause = f"集合 `{text}` を読めません。"
    raise Fault(parser.within(tokens).where, cause + r"`\mathbb{R}`、`[0, 1]`、`W` のように書いてください。")


def listed(parser: Reader, items: list[list[Token]]) -> Node:
    texts = [spell(item) for item in items]
    if r"\dots" not in texts[1:]:
        return apply(Op.VALUES, *map(parser.read, items))
    first = [parser.read(item) for item in items[: texts.index(r"\dots", 1)]]
    if any(a.op != Op.NUM or b.op != Op.NUM or b.value - a.value != 1 for a, b in pairwise(first)):
        raise Fault(items[0][0].offset, r"`\dots` で省けるのは 1 ずつ増える整数だけです。不等式で書いてください。")
    return apply(Op.RANGE, first[0], INFINITY if texts[-1] == r"\dots" else parser.read(items[-1]))


def membership(value: Node, domain: Node) -> Node:
    if domain.op != Op.VALUES:
        return joined(Op.AND, within(value, domain))
    whole = all(item.op == Op.NUM and item.value.denominator == 1 for item in domain.args)
    choice = joined(Op.OR, (rel(value, "=", item) for item in domain.args))
    return joined(Op.AND, [*(within(value, INTEGERS) if whole else []), choice])


def sides(tokens: Tokens, signs: frozenset[str] | None = None) -> tuple[list[list[Token]], list[Token]]:
    """The sides of a chain, and the relations between them."""
    found: list[list[Token]] = [[]]
    relations = []
    for token in tokens:
        if is_relation(token) and (signs is None or token.text in signs):
            relations.append(token)
            found.append([])
        else:
            found[-1].append(token)
    return found, relations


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


def _split_words(tokens: Tokens, words: set[str]) -> list[list[Token]]:
    return split([replace(token, kind="sign") if token.text in words else token for token in tokens], *words)


def read_statement(parser: Reader, tokens: Tokens) -> Node:
    for op, words in ((Op.OR, OR), (Op.AND, AND)):
        if len(parts := _split_words(tokens, words)) > 1:
            return joined(op, [read_statement(parser, part) for part in parts])
    if len(tokens) == 1 and tokens[0].kind == "bracket":
        return read_statement(parser, tokens[0].inside)
    if not any(map(is_relation, tokens)):
        raise Fault(parser.within(tokens).where, "条件に等号や不等号がありません。`x > 0` のように書いてください。")
    return joined(Op.AND, [_clause(parser, clause) for clause in clauses(tokens)])


def _with_signs(tokens: Tokens, signs: dict[str, str]) -> list[Token]:
    return [
        replace(
            token,
            text=signs.get(token.text, token.text),
            parts=tuple(tuple(_with_signs(part, signs)) for part in token.parts),
        )
        for token in tokens
    ]


def has_double_sign(tokens: Tokens) -> bool:
    return any(token.text in DOUBLE_SIGNS[0] for part in descend(tokens) for token in part)


def read_claim(parser: Reader, tokens: Tokens) -> Node:
    """`(a \\pm b)^2 = ...` claims two identities, where `x = \\pm 1` and a condition `x \\pm 1 = 0` offer a choice."""
    if has_double_sign(sides(tokens)[0][0]):
        return apply(Op.AND, *(read_statement(parser, _with_signs(tokens, signs)) for signs in DOUBLE_SIGNS))
    return read_statement(parser, tokens)


def _clause(parser: Reader, tokens: Tokens) -> Node:
    if has_double_sign(tokens):
        op = Op.OR if any(token.text == "=" for token in tokens) else Op.AND
        return apply(op, *(_clause(parser, _with_signs(tokens, signs)) for signs in DOUBLE_SIGNS))
    operands, relations = sides(tokens)
    found: list[Node] = []
    for (left, right), sign in zip(pairwise(operands), relations, strict=True):
        subjects = [parser.read(subject) for subject in split(left, ",")]
        if sign.text in (r"\in", r"\notin"):
            members = [membership(subject, read_set(parser, right)) for subject in subjects]
            found += members if sign.text == r"\in" else map(negated, members)
        elif sign.text == "=" and len(items := split(right, ",")) > 1:
            found += [membership(subject, listed(parser, items)) for subject in subjects]
        elif sign.text in ORDERINGS:
            pairs = product(subjects, [parser.read(item) for item in split(right, ",")])
            found += [rel(a, sign.text, b) for a, b in pairs if not (sign.text == "<" and INFINITY in (-a, b))]
        else:
            raise Fault(sign.offset, f"`{sign.text}` は条件に使えません。等式、不等式、`\\in` で書いてください。")
    return joined(Op.AND, found)


def _table(parser: Reader) -> Node:
    table = parser.take()
    rows = [[nested(cell) for cell in split(row, "&")] for row in table.parts]
    if table.text == "cases":
        return apply(Op.CASES, *(part for row in rows for part in _case(parser, row, table)))
    if len({len(row) for row in rows}) != 1:
        raise Fault(table.offset, "行列の列の数が行ごとに違います。`&` の数をそろえてください。")
    matrix = apply(Op.MATRIX, *(apply(Op.ROW, *map(parser.read, row)) for row in rows))
    return apply(Op.DET, matrix) if table.text == "vmatrix" else matrix


def nested(cell: Tokens) -> Tokens:
    tokens = list(nest(cell))
    while tokens and tokens[-1].text in (",", ".", ";"):
        tokens.pop()
    return tokens


def _case(parser: Reader, cells: list[Tokens], table: Token) -> tuple[Node, Node]:
    value, *rest = [cell for cell in cells if cell] or [()]
    condition: Tokens = [token for cell in rest for token in cell]
    condition = condition[0].inside if len(condition) == 1 and condition[0].text == "( )" else condition
    condition = [token for token in condition if token.kind != "text" or token.text in AND | OR]
    if not rest:
        raise Fault(table.offset, "場合分けの条件がありません。各行を `値 & 条件` の形にしてください。")
    stated = any(map(is_relation, condition)) or any(token.kind == "bracket" for token in condition)
    return parser.read(value), read_statement(parser, condition) if stated else TRUE


TABLES = {"table": _table}
