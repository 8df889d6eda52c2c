"""The forms of names, densities, matrices with dots and big operators, on a page that declares nothing."""

import re
from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import ONE, ZERO, Node, apply, bind, rel, var
from kenzan.core.vocabulary import LETTERS
from kenzan.infer.lenient import UNSTATED, Lenient, function, usage_in
from kenzan.infer.moments import MOMENT_FORMS
from kenzan.infer.usage import SEPARATORS, Usage, is_label
from kenzan.meaning.calls import BRACKETS, CONSTANTS, is_differential, take_name
from kenzan.meaning.grammar import FORMS, OPERATORS
from kenzan.meaning.operators import take_body
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.statements import nested, sides
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Name, is_name, read_name, whole_name
from kenzan.syntax.parser import Factor, Form, product
from kenzan.syntax.tokens import Token, Tokens, descend, spell, split

DENSITY = re.compile(r"(\\mathrm\{)?[pqP]\}?|\\Pr|\\mathrm\{Pr\}|\\mathbb\{P\}")
DOTS = (r"\dots", r"\vdots", r"\ddots")
BUILT_IN = {**LETTERS, (r"\Psi", 1): LETTERS[r"\psi", 1]}
ACCENT = re.compile(r"\\(?:hat|tilde)\{(.*)\}")


def _phrase(parser: Reader, text: str, tokens: Tokens) -> Node:
    """What cannot be taken apart is one unknown quantity, a function of the letters in it."""
    letters = {token.text for part in descend(tokens) for token in part if token.kind == "name"}
    return function(text + spell(tokens).replace("#", ""), [var(letter) for letter in sorted(letters)])


def _indexed(parser: Reader, name: Name) -> tuple[str, list[Node]]:
    usage = usage_in(parser)
    places = [] if name.text() in parser.bound else usage.subscripts(name)
    below = ",".join(spell(place) if is_label(place) else "#" for place in places) if places else None
    indices = [parser.read(place) for place in places if not is_label(place)]
    if name.superscript and name.superscript[0].parts and spell(name.superscript[0].inside) in usage.indices:
        return name.text(below, "(#)"), [parser.read(name.superscript[0].inside), *indices]
    return name.text(below), indices


def _name(parser: Reader) -> Node:
    if is_differential(parser, parser.tokens, parser.at):
        parser.take()
        return var(f"{{d{take_name(parser).text()}}}")
    name = take_name(parser)
    text, indices = _indexed(parser, name)
    powered = parser.token.text == "^" and usage_in(parser).is_power_of_call(name, parser.peek(1))
    bracket, following = parser.peek(powered), parser.peek(powered + 1)
    built_in = not indices and (text, len(split(bracket.inside, ",")) if bracket.text in BRACKETS else 0) in BUILT_IN
    if name.text() in parser.bound or not (built_in or usage_in(parser).is_call(name, bracket, following) or powered):
        return _constant(parser, name) or function(text, indices)
    power = parser.read(parser.take().inside) if powered else None
    parser.take()
    if power == -ONE:
        return _call(parser, f"{{{text}}}^{{-1}}", indices, bracket)
    value = _derivative(parser, name, bracket) or _call(parser, text, indices, bracket)
    return value**power if power else value


def _constant(parser: Reader, name: Name) -> Node | None:
    if name.text() in parser.bound:
        return None
    if name.base in ("I", r"\boldsymbol{I}") and not name.primes and len(name.subscript) < 2:
        return apply(Op.IDENTITY, *([parser.read(name.subscript)] if name.subscript else []))
    return CONSTANTS.get(name.text())


def _derivative(parser: Reader, name: Name, bracket: Token) -> Node | None:
    if not name.primes or len(split(bracket.inside, *SEPARATORS)) > 1:
        return None
    letter = Token("t'", bracket.offset, bracket.end, "name")
    body = _call(
        parser.within([], "t'"), *_indexed(parser, replace(name, primes=0)), replace(bracket, parts=((letter,),))
    )
    for _ in range(name.primes - 1):
        body = bind(Op.DIFF, "t'", body, var("t'"))
    return bind(Op.DIFF, "t'", body, parser.read(bracket.inside))


def _call(parser: Reader, text: str, indices: list[Node], bracket: Token) -> Node:
    pieces = split(bracket.inside, *SEPARATORS)
    try:
        if DENSITY.fullmatch(text):
            return _probability(parser, text, bracket)
        # In N(x | \mu = 0), the name before `=` only says which argument this is.
        args = [parser.read(split(piece, "=")[-1]) for piece in pieces]
    except Fault:
        return _phrase(parser, text.replace("#", "i"), [bracket])
    return BUILT_IN[text, len(args)](*args) if (text, len(args)) in BUILT_IN else function(text, indices + args)


def _probability(parser: Reader, text: str, bracket: Token) -> Node:
    event, *conditions = split(bracket.inside, r"\mid", ";")
    slots = [
        _slot(parser, "given" if position else "outcome", piece)
        for position, part in enumerate([event, *conditions])
        for piece in split(part, ",")
    ]
    letter = "p" if text == r"\mathrm{p}" else text if len(text) == 1 else r"\Pr"
    return Node("density", sorted(slots, key=lambda slot: (slot.op != "outcome", slot.name)), letter)


def _slot(parser: Reader, op: Op, piece: Tokens) -> Node:
    """The variable that an argument of a density is a value of. An event is told by its relation instead."""
    operands, signs = sides(piece)
    if len(signs) == 1:
        left, right = map(parser.read, operands)
        return Node(op, [left - right], signs[0].text)
    value = parser.read(piece)
    first = next((at for at, token in enumerate(piece) if is_name(token)), None)
    letter = "" if first is None else ACCENT.sub(r"\1", read_name(piece, first)[0].base)
    return Node(op, [value], letter + "_{i}" * (value.op == Op.CALL))


def _event(parser: Reader) -> Node | None:
    if parser.peek(1).text not in BRACKETS:
        return None
    return _call(parser, parser.take().text, [], parser.take())


def _norm(parser: Reader) -> Node:
    body = parser.read(parser.take().inside)
    if spell([parser.token]) == "_{2}":
        parser.take()
    return apply(Op.NORM, body)


def _number(parser: Reader) -> Node | None:
    """`0_n` and `1_n` are vectors."""
    if parser.token.text in ("0", "1") and parser.peek(1).text == "_":
        digit, size = parser.take().text, parser.take().inside
        return ZERO if digit == "0" else apply("ones", parser.read(size))
    return FORMS["number"](parser)


def _table(parser: Reader) -> Node | None:
    """A matrix with dots is checked at the size at which nothing is left out."""
    table = parser.token
    if table.text == "cases" or not any(token.text in DOTS for row in table.parts for token in row):
        return FORMS["table"](parser)
    parser.take()
    cells = [[nested(cell) for cell in split(row, "&", *DOTS)] for row in table.parts]
    rows = [[parser.read(cell) for cell in row if cell] for row in cells if any(row)]
    if len({len(row) for row in rows}) != 1:
        raise Fault(table.offset, "行列の列の数が行ごとに違います。`&` の数をそろえてください。")
    sizes = [
        rel(var(letter), "=", len(line))
        for line in (rows[0], [row[0] for row in rows], [row[-1] for row in rows])
        for letter in sorted(line[-1].free - line[0].free)
    ]
    matrix = apply("sized", apply(Op.MATRIX, *(apply(Op.ROW, *row) for row in rows)), *sizes)
    return apply(Op.DET, matrix) if table.text == "vmatrix" else matrix


def _bracket(parser: Reader) -> Node | None:
    """`(x_1, \\dots, x_n)` is a row, and a prime differentiates by the variable of integration or the only x."""
    bracket = parser.token
    if len(cells := split(bracket.inside, ",")) > 1 and bracket.text != r"\{ \}":
        row = tuple(replace(token, text="&") if token.text == "," else token for token in bracket.inside)
        parser.tokens[parser.at] = replace(bracket, text="matrix", kind="table", parts=(row,))
        return _table(parser)
    if parser.peek(1).text != "'" or any(map(is_relation, cells[0])):
        return FORMS[bracket.text](parser)
    body = parser.read(parser.take().inside)
    letters = (body.free & parser.bound) or (body.free & {"x"}) or body.free
    if len(letters) != 1:
        raise Fault(parser.token.offset, "どの変数で微分するのか分かりません。")
    while parser.accept("'"):
        body = bind(Op.DIFF, min(letters), body, var(min(letters)))
    return body


def _elementary(parser: Reader) -> Node | None:
    """Strict pages read `\\log a b` as the logarithm of the product. Elsewhere it may be `(\\log a) b`."""
    tokens, start = parser.tokens, parser.at + 1
    end = read_name(tokens, start)[1] if parser.peek(1).kind == "name" else start + (parser.peek(1).kind == "number")
    runs_on = start < end < len(tokens) and tokens[end].kind == "name" and not is_differential(parser, tokens, end)
    if runs_on and not parser.ambiguous(tokens[end]):
        tokens[start:end] = [replace(tokens[start], text="( )", kind="bracket", parts=(tuple(tokens[start:end]),))]
    return FORMS[parser.token.text](parser)


def _integral(parser: Reader) -> list[Factor] | None:
    unstated, count = parser.peek(1).text not in ("_", "^"), parser.token.text.count("i")
    first, *rest = OPERATORS[parser.token.text](parser) or []

    def opened(node: Node, depth: int) -> Node:
        return bind(Op.INT, node.name, opened(node.body, depth - 1), UNSTATED) if depth else node

    return [replace(first, node=opened(first.node, count * unstated)), *rest]


def _indexed_operator(parser: Reader) -> list[Factor] | None:
    """A sum over `j \\ne i` runs over j alone, or over both. One with nothing below runs over the next index."""
    if parser.peek(1).text not in ("_", "^"):
        scripts = (token for tokens in descend(parser.tokens[parser.at :]) for token in tokens if token.text == "_")
        indices = (index for script in scripts for part in script.parts for index in part)
        if index := next((each for each in indices if each.text in usage_in(parser).indices - parser.bound), None):
            parser.tokens.insert(parser.at + 1, replace(index, text="_", kind="sign", parts=((index,),)))
    below, outer = parser.peek(1).inside if parser.peek(1).text == "_" else (), parser.bound
    other = spell(split(below, r"\ne")[-1])
    if len(split(below, r"\ne")) == 2 and other not in outer and parser.ambiguous(parser.token):
        parser.bound |= {other}
    found = OPERATORS[parser.token.text](parser)
    parser.bound = outer
    return found


def _gradient(parser: Reader) -> list[Factor]:
    operator = parser.take()
    name = whole_name(parser.scripts()[0])
    if not name:
        raise Fault(operator.offset, "どの変数で微分するのか分かりません。")
    body, rest = take_body(parser, name.text())
    return [Factor(bind(Op.DIFF, name.text(), product(body), var(name.text())), operator), *rest]


LENIENT_FORMS: dict[str, Form] = {
    **{key: form for key, form in FORMS.items() if not DENSITY.fullmatch(key)},
    **MOMENT_FORMS,
    **dict.fromkeys(BRACKETS, _bracket),
    **dict.fromkeys((r"\log", r"\sin", r"\cos"), _elementary),
    r"\Pr": _event,
    r"\lVert \rVert": _norm,
    "name": _name,
    "number": _number,
    "table": _table,
}


LENIENT_OPERATORS = {
    **OPERATORS,
    **dict.fromkeys((r"\int", r"\iint", r"\iiint"), _integral),
    **dict.fromkeys((r"\sum", r"\prod"), _indexed_operator),
    r"\nabla": _gradient,
}


def parser_for(scope: Scope, usage: Usage, where: int, integrated: list[str]) -> Lenient:
    scope.ranges.clear()
    return Lenient(scope, LENIENT_FORMS, LENIENT_OPERATORS, where=where, integrated=integrated, usage=usage)
