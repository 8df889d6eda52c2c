"""The signs of linear algebra: Kronecker's delta, the identity, ones and zeros, a prime, norms and inner products."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.operations import matrices_of
from kenzan.core.tree import ONE, ZERO, Node, apply
from kenzan.meaning.forms.entries import component, gathered
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.fitting import ANY, only_size
from kenzan.meaning.linear.vectors import BOLD, is_index, plain_form, shape_of, shape_of_name
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Name, index_lists, read_name
from kenzan.syntax.parser import Factor, Form, product
from kenzan.syntax.tokens import Tokens, spell, split


def _has_matrices(scope: Scope) -> bool:
    return any(map(scope.shape, (*scope.declarations, *scope.definitions)))


def _is_free(scope: Scope, name: Name) -> bool:
    """Whether the page has left the name its usual meaning. A given such as `U^T U = I` mentions a bold I, no more."""
    text = name.text()
    taken = text in scope.declarations or text in scope.definitions or (text in scope.declared and BOLD not in text)
    return not (taken or name.superscript)


def _delta(parser: Reader, name: Name) -> Node | None:
    """PRML writes the entries of the identity as I_{kj}."""
    if not name.subscript or plain_form(name.base) not in (r"\delta", "I") or name.primes:
        return None
    indices = next((found for found in index_lists(name.subscript) if len(found) == 2), None)
    if not indices or parser.scope.knows(name.template(2)) or not _is_free(parser.scope, name):
        return None
    letters = [token for token in name.subscript if token.kind == "name"]
    of_identity = plain_form(name.base) == "I" and len(letters) == 2 and is_index(parser, name.subscript)
    if not (of_identity or (name.base == r"\delta" and letters)):
        return None
    return arrays.delta((parser.read(indices[0]), parser.read(indices[1])))


def _constant(parser: Reader, name: Name) -> Node | None:
    scope, following = parser.scope, parser.token
    letter = "I" if name.base == r"\mathrm{I}" else plain_form(name.base)
    if letter not in ("I", "O", "1") or name.primes or not _is_free(scope, name):
        return None
    if not (_has_matrices(scope) or (letter == "I" and BOLD in name.base)):
        return None
    is_applied = following.kind == "bracket" and (letter == "O" or any(map(is_relation, following.inside)))
    if is_applied or (name.subscript and not is_index(parser, name.subscript)):
        return None  # an order, or an indicator
    sizes = _sizes(parser, name.subscript)
    if letter == "O":
        return arrays.zeros(sizes[0], sizes[-1]) if sizes else ZERO
    if len(set(sizes)) > 1:
        raise Fault(name.token, "vectors.one-size")
    if letter == "I":
        return apply(Op.IDENTITY, *sizes[:1])
    return arrays.column(
        lambda index: ONE, sizes[0] if sizes else only_size(matrices_of(scope.declarations.values())) or ANY
    )


def _sizes(parser: Reader, subscript: Tokens) -> list[Node]:
    """From `_n` or `_{m \\times n}`."""
    sizes = [parser.read(piece) for piece in split(subscript, r"\times", ",")] if subscript else []
    if len(sizes) > 2:
        raise Fault(subscript[0], "shapes.size-open")
    return sizes


def _zero(parser: Reader) -> Node | None:
    """Without a subscript it is the number, which takes whatever shape its neighbours have."""
    if parser.peek(1).text != "_" or not _has_matrices(parser.scope):
        return None
    parser.take()
    rows, *columns = _sizes(parser, parser.take().inside) or [ANY]
    return arrays.zeros(rows, columns[0] if columns else ONE)


def _primed(parser: Reader, name: Name) -> Node | None:
    """`X'X`. A primed vector that is a whole argument, as in k(x, x'), is another vector."""
    scope = parser.scope
    if name.primes != 1 or scope.knows(name.text()) or scope.knows(name.template(1)):
        return None
    plain = replace(name, primes=0, rest=())
    shape = () if scope.arity(plain.text()) else shape_of_name(scope, plain)
    is_alone = len(parser.tokens) == len(name.tokens())
    return apply(Op.TRANSPOSE, parser.read(plain.tokens())) if shape and not (is_alone and ONE in shape) else None


def _norm(parser: Reader) -> Node | None:
    """`\\|x\\|_2`, `\\|x\\|_1` and `\\|A\\|_F`, also with the power before the subscript."""
    if parser.peek(2 if parser.peek(1).text == "^" else 1).text != "_":
        return None
    bars = parser.take()
    below, above = parser.scripts()
    kind = spell(below).removeprefix(r"\mathrm").removeprefix(r"\text").strip("{}")
    if kind not in ("1", "2", "F"):
        raise Fault(bars, "vectors.norm", kind=spell(below))
    norm = Node(Op.NORM, [parser.read(bars.inside)], kind)
    return norm ** parser.read(above) if above else norm


def _angles(parser: Reader) -> Node | None:
    pieces = split(parser.token.inside, ",")
    if len(pieces) != 2 or not shape_of(parser.scope, left := parser.read(pieces[0])):
        return None
    parser.take()
    return apply(Op.TRACE, apply(Op.TRANSPOSE, left) * parser.read(pieces[1]))


def dot_product(parser: Reader, before: list[Factor]) -> list[Factor] | None:
    """The whole term, if a dot has just been read and a column stands on either side of it."""
    left = product(before)
    if not _has_matrices(parser.scope) or shape_of(parser.scope, left)[1:] != (ONE,) or not parser.starts_factor():
        return None
    ahead = replace(parser, tokens=list(parser.tokens))
    after = ahead.factors()
    if shape_of(parser.scope, product(after))[1:] != (ONE,):
        return None
    parser.tokens[:], parser.at = ahead.tokens, ahead.at
    return [Factor(apply(Op.TRANSPOSE, left), before[0].token), *after]


def _in_linear_algebra(parser: Reader) -> Node | None:
    """Takes a name, and gives it back unless one of the readings makes something of it."""
    start = parser.at
    name, parser.at = read_name(parser.tokens, start, parser.scope.usage.iterated)
    for reading in (component, gathered, _delta, _constant, _primed) if name.text() not in parser.bound else ():
        if found := reading(parser, name):
            parser.tokens[parser.at : parser.at] = name.rest
            return found
    parser.at = start
    return None


MATRIX_SIGNS: dict[str, Form] = {
    "name": _in_linear_algebra,
    "0": _zero,
    r"\lVert \rVert": _norm,
    r"\langle \rangle": _angles,
}
