"""The givens of linear algebra: a vector with its components listed, and a positive definite matrix."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.operations import matrices_of
from kenzan.core.problem import Declaration
from kenzan.core.sizes import Shape, total
from kenzan.core.template import arguments, family
from kenzan.core.tree import INTEGERS, ONE, REALS, Node, apply, fresh, joined, rel, var
from kenzan.meaning.forms.tuples import ELLIPSES
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.fitting import only_size
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.linear.vectors import is_transposed_at, plain_form
from kenzan.meaning.scope import Definition, Reader, Scope
from kenzan.meaning.statements import cells_of, read_set, sides
from kenzan.syntax.names import Name, whole_name
from kenzan.syntax.tokens import Token, Tokens, spell, split, texts

SOME_SIZE = var(r"\dim")  # of a definite matrix on a page that gives no size
DEFINITE = "definite"


def _listed(tokens: Tokens) -> list[Tokens]:
    """The items of `(a, b)^\\top` or of a matrix that is written out; none for anything else."""
    if len(tokens) != (2 if is_transposed_at(tokens, 1) else 1):
        return []
    if tokens[0].kind == "table" and tokens[0].text not in ("cases", "vmatrix"):
        return [cell for row in cells_of(tokens[0]) for cell in row]
    pieces = split(tokens[0].inside, ",") if tokens[0].text in ("( )", "[ ]") else []
    return [*pieces] if len(pieces) > 1 else []


def _listing(tokens: Tokens) -> tuple[Name, Tokens, Tokens] | None:
    """The name, the list and the set of `x = (…) \\in \\mathbb{R}^n`."""
    operands, relations = sides(tokens)
    name = whole_name(operands[0])
    if name and texts(relations) in (["="], ["=", r"\in"]) and _listed(operands[1]):
        return name, operands[1], operands[2] if len(operands) > 2 else ()
    return None


def _numbered(parser: Reader, name: Name, listed: Tokens) -> tuple[str, Node, Shape] | None:
    """The letter, the first index and the shape of `(x_1, x_2, \\dots, x_N)`, if it is a column of numbers."""
    items = _listed(listed)
    members = [whole_name(item) for item in items if spell(item) not in ELLIPSES]
    letters = {member.text("") if member and member.subscript else "" for member in members}
    letter = letters.pop()
    square = listed[0].kind == "table" and len(listed[0].parts) not in (1, len(items))
    is_a_number = letter and letter == plain_form(letter) and not parser.scope.shape(family(letter))
    if name.subscript or letters or square or not is_a_number:
        return None
    scripts = [spell(member.subscript) for member in members if member]
    counted = scripts[:-1] if len(scripts) < len(items) else scripts
    if counted not in ([str(start + step) for step in range(len(counted))] for start in (0, 1)) or not members[-1]:
        return None
    first = Node(Op.NUM, name=scripts[0])
    return letter, first, (total([parser.read(members[-1].subscript), -first, ONE]), ONE)


def declare(parser: Reader, tokens: Tokens) -> bool:
    """The first pass. Whether the line is one of ours; one that lists the components of a vector declares it."""
    if not (listing := _listing(tokens)):
        return {token.text for token in sides(tokens)[1]} in ({r"\succ"}, {r"\succeq"})
    name, listed, _ = listing
    if numbered := _numbered(parser, name, listed):
        parser.scope.declare(name.text(), Node(Op.MATRICES, numbered[2]))
        parser.scope.declared.add(name.text())
    return True


def constrain(parser: Reader, tokens: Tokens) -> list[Node] | None:
    """The second pass: the statements of a line that is one of ours, and None for any other."""
    operands, relations = sides(tokens)
    signs = texts(relations)
    if signs in ([r"\succ"], [r"\succeq"]) and plain_form(spell(operands[1])) in ("0", "O"):
        subjects = split(operands[0], ",")
        return [part for subject in subjects for part in _definite(parser, subject, relations[0])]
    listing = _listing(tokens)
    return _components(parser, *listing) if listing else None


def _components(parser: Reader, name: Name, listed: Tokens, space: Tokens) -> list[Node] | None:
    scope, text = parser.scope, name.text()
    if numbered := _numbered(parser, name, listed):
        letter, first, shape = numbered
        if (letter, first) != (plain_form(text), ONE):
            index = var("k") if first == ONE else var("k") + 1
            scope.definitions[family(letter)] = Definition(("k",), apply(Op.ENTRY, var(text), index))
    elif scope.knows(text) or (name.subscript and scope.knows(name.template(1))):
        return None  # an equation like any other
    else:
        value = parser.read(listed)
        shape = Shapes(scope.all_declarations(), name.token.offset).of(value)[1]
        scope.definitions[text] = Definition((), value, shape)
    stated = [scope.shape(text), *([read_set(parser, space).args] if space else [])]
    if any(tuple(total([size]) for size in each) != shape for each in stated):
        raise Fault(name.token, "vectors.listed-size", name=text, space=latex(apply(Op.MATRICES, *shape)))
    return sizes(scope, shape)


def sizes(scope: Scope, shape: Shape) -> list[Node]:
    """A letter that gives a size is a whole number, and a size is at least 1."""
    for letter in (letter for size in shape for letter in sorted(size.free)):
        scope.declare(letter, INTEGERS)
        scope.declared.add(letter)
    return [rel(size, r"\ge", 1) for size in dict.fromkeys(shape) if size.free]


def definite_claim(scope: Scope, matrix: Node, sign: Token) -> Node:
    """That a matrix is symmetric, and its quadratic form positive or not negative at one more free vector."""
    size = _square(scope, matrix, sign)[0]
    vector = var(fresh(r"\boldsymbol{v}", [*scope.all_declarations(), *scope.definitions, *scope.seen]))
    _declare(scope, vector.name, (size, ONE), 0)
    form = joined(Op.MUL, [apply(Op.TRANSPOSE, vector), matrix, vector])
    is_zero = rel(apply(Op.TRANSPOSE, vector) * vector, r"\le", 0)
    sign_of_form = apply(Op.OR, is_zero, rel(form, ">", 0)) if sign.text == r"\succ" else rel(form, r"\ge", 0)
    return apply(Op.AND, rel(apply(Op.TRANSPOSE, matrix), "=", matrix), sign_of_form)


def _definite(parser: Reader, subject: Tokens, sign: Token) -> list[Node]:
    """A name is declared definite. Any other formula equals a matrix that is, or a matrix times its transpose."""
    scope, node, strict = parser.scope, parser.read(subject), sign.text == r"\succ"
    is_name = _is_whole_name(scope, node)
    if is_name and not scope.shape(node.name):
        size = only_size(matrices_of(scope.declarations.values())) or SOME_SIZE
        _declare(scope, node.name, (size, size), len(node.args))
    shape = _square(scope, node, sign)
    if is_name and strict:
        values = Node(Op.MATRICES, shape, DEFINITE)
        scope.declarations[node.name] = replace(scope.declarations[node.name], values=values)
        return sizes(scope, shape)
    indices = [var(letter) for letter in sorted(node.free) if scope.is_index(letter) and not scope.knows(letter)]
    label = rf"\left({spell(subject)}\right)" if strict else rf"\sqrt{{{spell(subject)}}}"
    witness = Node(Op.CALL, indices, family(label, len(indices))) if indices else var(label)
    _declare(scope, witness.name, shape, len(indices), DEFINITE if strict else "")
    return [*sizes(scope, shape), rel(node, "=", witness if strict else arrays.outer(witness, witness))]


def _is_whole_name(scope: Scope, node: Node) -> bool:
    """Whether it speaks of every member of a family and every value of a function, and not of one."""
    anywhere = all(arg.op == Op.VAR and not scope.knows(arg.name) for arg in arguments(node))
    return node.op in (Op.VAR, Op.CALL) and anywhere and all(arg.free for arg in node.args)


def _declare(scope: Scope, name: str, shape: Shape, count: int, kind: str = "") -> None:
    scope.declarations[name] = Declaration(name, Node(Op.MATRICES, shape, kind), (REALS,) * count)


def _square(scope: Scope, matrix: Node, sign: Token) -> Shape:
    shape = Shapes(scope.all_declarations(), sign.offset).of(matrix)[1]
    if not shape or shape[0] != shape[1]:
        raise Fault(sign, "vectors.definite-not-square", formula=latex(matrix))
    return shape
