"""The names of linear algebra: a component of a vector, Kronecker's delta, the identity, ones and zeros."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.sizes import Shape
from kenzan.core.template import family
from kenzan.core.tree import ONE, ZERO, Node, apply, fresh, names, substitute, var
from kenzan.meaning import arrays
from kenzan.meaning.fitting import ANY
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.shapes import Shapes
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import TRANSPOSES, Name, index_lists, read_name
from kenzan.syntax.parser import Form
from kenzan.syntax.tokens import Tokens, descend, spell, split

BOLD = r"\boldsymbol"
TRANSPOSING = frozenset({*TRANSPOSES, "T", "t"})
ACCENTED = re.compile(r"(\\(?:bar|hat|tilde|dot|check))\{(.+)\}")


def shape_of(scope: Scope, node: Node) -> Shape:
    with suppress(Fault):  # told when the whole claim is settled
        return Shapes(scope.all_declarations(), 0).of(node)[1]
    return ()


def is_transposed(node: Node) -> bool:
    return node.op == Op.TRANSPOSE or (node.op == Op.POW and node.args[1] in (var("T"), var("t")))


def is_transposed_at(tokens: Tokens, at: int) -> bool:
    return any(
        mark.text == "'" or (mark.text == "^" and spell(mark.inside) in TRANSPOSING) for mark in tokens[at : at + 1]
    )


def bold_forms(letter: str) -> list[str]:
    """The ways to print a letter as a vector."""
    accented = ACCENTED.fullmatch(letter)
    inner = [f"{accented[1]}{{{BOLD}{{{accented[2]}}}}}"] if accented else []
    return [f"{BOLD}{{{letter}}}", *inner, rf"\vec{{{letter}}}"]


def capital(letter: str) -> str:
    """`A` for `a`, and a bold `\\Phi` for a bold `\\phi`."""
    return re.sub(r"(?<![a-zA-Z])[a-z](?=[a-z]*\}*$)", lambda found: found[0].upper(), letter)


def plain_form(letter: str) -> str:
    return re.sub(r"\\(?:boldsymbol|vec)\{((?:[^{}]|\{[^{}]*\})*)\}", r"\1", letter)


def _is_listed(node: Node) -> bool:
    return (
        _is_listed(node.body)
        if is_transposed(node)
        else node.op == Op.MATRIX or (node.op == Op.SUM and node.has(Op.UNIT))
    )


def vectors_holding(scope: Scope, variable: str) -> list[str]:
    """What must vary with a bound variable: the vector that has `w_{1}` as a component, or a listed vector's items."""
    definition = scope.definitions.get(variable)
    if definition and definition.shape and _is_listed(definition.body):
        return sorted(name for name in names(definition.body) if not scope.is_index(name))
    letter, _, script = variable.partition("_")
    if script and (members := scope.definitions.get(family(letter))) and members.body.op == Op.ENTRY:
        return [members.body.body.name]
    counted = script and script != "{0}" and not re.search(r"\\(mathrm|text)", script) and not scope.shape(variable)
    return [name for name in (*bold_forms(letter), letter) if counted and scope.shape(name)]


def _has_matrices(scope: Scope) -> bool:
    return any(map(scope.shape, (*scope.declarations, *scope.definitions)))


def only_size(scope: Scope) -> Node | None:
    """The one size that all the page's vectors and matrices have."""
    found = {size for entry in scope.declarations for size in scope.shape(entry)} - {ONE}
    return found.pop() if len(found) == 1 else None


def is_index(parser: Reader, index: Tokens) -> bool:
    words = [token for tokens in descend(index) for token in tokens if token.kind in ("name", "text")]
    known = all(
        token.kind == "name" and (parser.scope.is_index(token.text) or token.text in parser.bound) for token in words
    )
    return bool(index) and known and spell(index) != "0"


def name_form(*readings: Callable[[Reader, Name], Node | None]) -> Form:
    """A form that takes a name, and gives it back unless one of the readings makes something of it."""

    def form(parser: Reader) -> Node | None:
        start = parser.at
        name, parser.at = read_name(parser.tokens, start, parser.scope.usage.iterated)
        for reading in readings if name.text() not in parser.bound else ():
            if found := reading(parser, name):
                parser.tokens[parser.at : parser.at] = name.rest
                return found
        parser.at = start
        return None

    return form


def _advance(parser: Reader, name: Name, end: int) -> None:
    parser.at = end
    parser.tokens[end:end] = name.rest


def _holders(scope: Scope, name: Name, indices: list[Tokens]) -> Iterator[tuple[Name, int]]:
    """The vectors and matrices that the name may be a component of, each with how many indices are its own."""
    letters = [*bold_forms(name.base), name.base]
    if len(indices) == 2 and (matrix := capital(name.base)) != name.base:
        declared = scope.knows(name.template(2)) or scope.knows(name.text())
        letters += bold_forms(matrix) if declared else [*bold_forms(matrix), matrix]
    comma = replace(name.token, text=",", kind="sign")
    for letter in letters:
        for own in range(len(indices)):
            subscript = [token for index in indices[:own] for token in (comma, *index)][1:]
            holder = replace(name, token=replace(name.token, text=letter, kind="name"), subscript=subscript, rest=())
            if scope.knows(holder.template(own)):
                yield holder, own


def _has_own_meaning(scope: Scope, text: str) -> bool:
    return bool(text in scope.definitions or scope.shape(text) or scope.is_random(text) or scope.law(text))


def _component(parser: Reader, name: Name, end: int) -> Node | None:
    scope = parser.scope
    if not name.subscript or name.base != plain_form(name.base) or _has_own_meaning(scope, name.text()):
        return None
    for indices in index_lists(name.subscript):
        own_family = name.template(len(indices))
        if _has_own_meaning(scope, own_family) and not set(bold_forms(name.base)) & parser.bound:
            return None
        for holder, own in _holders(scope, name, indices) if all(is_index(parser, each) for each in indices) else ():
            text = holder.template(own)
            bracket = parser.tokens[end : end + 1] if scope.arity(text) else []
            if bool(scope.arity(text)) != bool(bracket and bracket[0].text == "( )") or (
                scope.arity(own_family) and not bracket
            ):
                continue
            if text in scope.definitions and holder.base == name.base and scope.knows(own_family):
                continue  # m and the family m_k are different names
            whole = parser.read([*holder.tokens(), *bracket])
            rank = sum(size != ONE for size in shape_of(scope, whole) or scope.shape(text))
            if rank == len(indices) - own and names(whole).isdisjoint({own_family, name.text()}):
                scope.seen.add(own_family)
                _advance(parser, name, end + len(bracket))
                return apply(Op.ENTRY, whole, *map(parser.read, indices[own:]))
    return None


def _gathered(parser: Reader, name: Name, end: int) -> Node | None:
    """A bold letter whose components are defined or drawn one by one."""
    scope, shape, letter = parser.scope, parser.scope.shape(name.text()), plain_form(name.base)
    members = family(letter)
    if shape[1:] != (ONE,) or name.text() != name.base or name.text() in scope.definitions or scope.shape(members):
        return None
    if not _has_own_meaning(scope, members) or scope.arity(members) not in (0, int(scope.is_random(members))):
        return None
    index = replace(name.token, text=fresh("k", scope.seen | parser.bound), kind="name")
    member = parser.read(Name(replace(name.token, text=letter), (index,)).tokens(), index.text)
    if shape_of(scope, member) or name.text() in member.free:
        return None
    _advance(parser, name, end)
    return Node(Op.NAMED, [arrays.column(lambda at: substitute(member, {index.text: at}), shape[0])], name.text())


def _delta(parser: Reader, name: Name, end: int) -> Node | None:
    """PRML writes the entries of the identity as I_{kj}."""
    if not name.subscript or (name.base != r"\delta" and plain_form(name.base) != "I"):
        return None
    indices = next((found for found in index_lists(name.subscript) if len(found) == 2), None)
    if not indices or parser.scope.knows(name.template(2)) or name.primes or name.superscript:
        return None
    letters = [token for token in name.subscript if token.kind == "name"]
    if name.base != r"\delta" and not (len(letters) == 2 and all(is_index(parser, index) for index in indices)):
        return None
    if not letters or (name.subscript[0].kind == "number" and name.base != r"\delta"):
        return None
    _advance(parser, name, end)
    return arrays.delta((parser.read(indices[0]), parser.read(indices[1])))


def _size(parser: Reader, name: Name) -> Node:
    """From `I_n` or `I_{n \\times n}`."""
    sizes = {parser.read(piece) for piece in split(name.subscript, r"\times")}
    if len(sizes) > 1:
        raise Fault(name.token, "vectors.identity-not-square")
    return sizes.pop()


def _constant(parser: Reader, name: Name, end: int) -> Node | None:
    following = parser.tokens[end : end + 1]
    letter, bracket = plain_form(name.base), following[0] if following and following[0].kind == "bracket" else None
    if name.primes or name.superscript or (letter == name.base and not _has_matrices(parser.scope)):
        return None
    if (bracket and any(map(is_relation, bracket.inside))) or not _is_size(parser, name):
        return None  # an indicator
    if letter == "I":
        node = apply(Op.IDENTITY, _size(parser, name)) if name.subscript else apply(Op.IDENTITY)
    elif name.base == rf"{BOLD}{{1}}" and _has_matrices(parser.scope):
        node = arrays.column(
            lambda index: ONE, _size(parser, name) if name.subscript else only_size(parser.scope) or ANY
        )
    elif letter == "O" and not bracket:
        node = _zeros(parser, name.subscript, square=True)
    else:
        return None
    _advance(parser, name, end)
    return node


def _is_size(parser: Reader, name: Name) -> bool:
    return not name.subscript or is_index(parser, name.subscript)


def _primed(parser: Reader, name: Name, end: int) -> Node | None:
    """`X'X`. A primed vector that is a whole argument, as in k(x, x'), is another vector."""
    if name.primes != 1 or ((parser.at, end) == (0, len(parser.tokens)) and ONE in parser.scope.shape(name.base)):
        return None
    plain = replace(name, primes=0, rest=())
    if not (parser.scope.shape(plain.text()) or (parser.scope.shape(plain.template(1)) and name.subscript)):
        return None
    if parser.scope.arity(plain.text()) or parser.scope.knows(name.template(1)):
        return None
    _advance(parser, name, end)
    return apply(Op.TRANSPOSE, parser.read(plain.tokens()))


def _name(parser: Reader) -> Node | None:
    name, end = read_name(parser.tokens, parser.at, parser.scope.usage.iterated)
    if name.text() in parser.bound:
        return None
    if found := _component(parser, name, end) or _gathered(parser, name, end):
        return found
    scope = parser.scope
    if name.text() in scope.declarations | scope.definitions or (scope.knows(name.text()) and BOLD not in name.base):
        return None
    return _delta(parser, name, end) or _constant(parser, name, end) or _primed(parser, name, end)


def _zeros(parser: Reader, subscript: Tokens, *, square: bool) -> Node:
    """Without a subscript, a zero has whatever shape its neighbours have."""
    if not subscript:
        return ZERO
    rows, *others = (parser.read(piece) for piece in split(subscript, r"\times", ","))
    if len(others) > 1:
        raise Fault(subscript[0], "shapes.size-open")
    return arrays.zeros(rows, others[0] if others else rows if square else ONE)


def _zero(parser: Reader) -> Node | None:
    if parser.peek(1).text != "_" or not _has_matrices(parser.scope):
        return None
    parser.take()
    return _zeros(parser, parser.take().inside, square=False)


def _norm(parser: Reader) -> Node | None:
    """`\\|x\\|_2`, `\\|x\\|_1` and `\\|A\\|_F`, also with the power before the subscript."""
    if "_" not in (parser.peek(1).text, parser.peek(2).text if parser.peek(1).text == "^" else ""):
        return None
    bars = parser.take()
    below, above = parser.scripts()
    kind = spell(below).removeprefix(r"\mathrm").removeprefix(r"\text").strip("{}")
    if kind not in ("1", "2", "F"):
        raise Fault(bars, "vectors.norm", kind=spell(below))
    norm = Node(Op.NORM, [parser.read(bars.inside)], kind)
    return norm ** parser.read(above) if above else norm


def _inner_product(parser: Reader) -> Node | None:
    pieces = split(parser.token.inside, ",")
    if len(pieces) != 2 or not _has_matrices(parser.scope):
        return None
    left, right = map(parser.read, pieces)
    if not shape_of(parser.scope, left):
        return None
    parser.take()
    return apply(Op.TRACE, apply(Op.TRANSPOSE, left) * right)


VECTOR_FORMS: dict[str, Form] = {"name": _name, "0": _zero, r"\lVert \rVert": _norm, r"\langle \rangle": _inner_product}
