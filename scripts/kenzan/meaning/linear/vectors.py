"""What the forms of linear algebra share: the shape of a formula being read, and how a vector's letter is printed."""

import re
from contextlib import suppress
from functools import lru_cache

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.sizes import Shape
from kenzan.core.template import family
from kenzan.core.tree import Node, names, var
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import TRANSPOSES, Name
from kenzan.syntax.tokens import Tokens, spell, text_at, walk

BOLD = r"\boldsymbol"
TRANSPOSING = frozenset({*TRANSPOSES, "T", "t"})
ACCENTED = re.compile(r"(\\(?:bar|hat|tilde|dot|check))\{(.+)\}")


def shape_of(scope: Scope, node: Node) -> Shape:
    with suppress(Fault):  # told when the whole claim is settled
        return Shapes(scope.all_declarations(), 0).of(node)[1]
    return ()


def shape_of_name(scope: Scope, name: Name) -> Shape:
    """Its own, or that of its family."""
    return scope.shape(name.text()) or (scope.shape(name.template(1)) if name.subscript else ())


def is_transposed(node: Node) -> bool:
    return node.op == Op.TRANSPOSE or (node.op == Op.POW and node.args[1] in (var("T"), var("t")))


def is_transposed_at(tokens: Tokens, at: int) -> bool:
    return text_at(tokens, at) == "'" or (text_at(tokens, at) == "^" and spell(tokens[at].inside) in TRANSPOSING)


def bold_forms(letter: str) -> list[str]:
    """The ways to print a letter as a vector."""
    accented = ACCENTED.fullmatch(letter)
    inner = [f"{accented[1]}{{{BOLD}{{{accented[2]}}}}}"] if accented else []
    return [f"{BOLD}{{{letter}}}", *inner, rf"\vec{{{letter}}}"]


def capital(letter: str) -> str:
    """`A` for `a`, and a bold `\\Phi` for a bold `\\phi`."""
    return re.sub(r"(?<![a-zA-Z])[a-z](?=[a-z]*\}*$)", lambda found: found[0].upper(), letter)


@lru_cache(maxsize=4096)
def plain_form(letter: str) -> str:
    return re.sub(r"\\(?:boldsymbol|vec)\{((?:[^{}]|\{[^{}]*\})*)\}", r"\1", letter)


def _is_listed(node: Node) -> bool:
    while is_transposed(node):
        node = node.body
    return node.op == Op.MATRIX or (node.op == Op.SUM and node.has(Op.UNIT))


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


def is_index(parser: Reader, index: Tokens) -> bool:
    words = [token for token in walk(index) if token.kind in ("name", "text")]
    known = (each.kind == "name" and (parser.scope.is_index(each.text) or each.text in parser.bound) for each in words)
    return bool(index) and all(known) and spell(index) != "0"
