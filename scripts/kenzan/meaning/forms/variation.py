"""What it means to vary one thing: a variable, a defined name, a member of a family, a component, a whole matrix.

All but the first two come down to a derivative by one number, `w + epsilon d`, so the engines need know no other.
"""

from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.sizes import Shape
from kenzan.core.template import shown, slots
from kenzan.core.tree import ONE, ZERO, Node, apply, bind, fresh, match, names, substitute, var
from kenzan.meaning.letters.dependence import refuse_hidden
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.vectors import bold_forms, capital, is_transposed, plain_form, shape_of
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.trees import replaced
from kenzan.syntax.names import whole_name
from kenzan.syntax.tokens import Token, Tokens


@dataclass(frozen=True)
class Target:
    """What stands below the line of a derivative."""

    subject: Node  # a variable, a defined name or a member of a family
    letter: str  # bound while the operand is read, so that a defined name is not unfolded; "" for a family
    indices: tuple[Node, ...] = ()  # of the one component that varies
    transposed: bool = False
    inverted: bool = False
    through: Node | None = None  # a function of the subject, such as its square

    @property
    def is_held(self) -> bool:
        return bool(self.letter) and self.subject.op == Op.NAMED

    @property
    def variable(self) -> Node:
        return var(self.letter) if self.letter else self.subject


def read_target(parser: Reader, tokens: Tokens, place: Token) -> Target:
    if len(tokens) == 1 and tokens[0].kind == "bracket":
        tokens = tokens[0].inside
    node, name = parser.read(tokens), whole_name(tokens, parser.scope.usage.iterated)
    if name and node.op == Op.NAMED and node.body.op != Op.ENTRY and not slots(node.name):
        return Target(node, name.text())
    if target := _target(parser.scope, node):
        return target
    raise Fault(place, "derivatives.target", formula=latex(node))


def _target(scope: Scope, node: Node) -> Target | None:
    if node.op == Op.NAMED and node.body.op == Op.ENTRY:
        return _target(scope, node.body)
    if node.op in (Op.VAR, Op.CALL, Op.NAMED):
        return Target(node, "" if node.op == Op.CALL or slots(node.name) else node.name)
    varying = [arg for arg in node.args if names(arg)]
    inner = _target(scope, varying[0]) if varying else None
    if inner is None or inner.transposed or inner.inverted:
        return None
    if node.op == Op.ENTRY:
        return replace(inner, indices=node.args[1:]) if shape_of(scope, inner.subject) and not inner.through else None
    if is_transposed(node):
        return replace(inner, transposed=True)
    if shape_of(scope, node):
        return replace(inner, inverted=True) if node.op == Op.POW and node.args[1] == -ONE else None
    return replace(inner, through=node) if len(varying) == 1 else None


def differentiate(scope: Scope, body: Node, targets: list[Target], place: Token) -> Node:
    for target in targets:
        _refuse_untied(scope, body, target, place)
        refuse_hidden(body, [target.subject.name], scope, place)
        _refuse_stray(scope, body, target, place)
        slope = _by(scope, body, target, place)
        through = target.through and replaced(target.through, target.subject, target.variable)
        body = slope / _by(scope, through, target, place) if through else slope
    return released(body, targets)


def released(node: Node, targets: list[Target]) -> Node:
    """With the defined names that were held as variables put back."""
    return substitute(node, {target.letter: target.subject for target in targets if target.is_held})


def _by(scope: Scope, body: Node, target: Target, place: Token) -> Node:
    subject, shape = target.subject, shape_of(scope, target.subject)
    if subject.op == Op.NAMED and not target.letter:
        return _by_defined_member(scope, body, target, place)
    if subject.op == Op.NAMED and _shared(scope, body, target):
        return _through_definition(body, target, place)
    return _by_variable(body, target, shape)


def _by_variable(body: Node, target: Target, shape: Shape) -> Node:
    if target.indices:
        return _slope(body, target, _place(target.indices, shape))
    if shape:
        return gradient(body, target, apply(Op.MATRICES, *(shape[::-1] if target.transposed else shape)))
    return bind(Op.DIFF, target.letter, body, target.variable) if target.letter else _slope(body, target, ONE)


def _by_defined_member(scope: Scope, body: Node, target: Target, place: Token) -> Node:
    """As in dE/da_k. The members are written out already, so they are folded back into a family for the while."""
    name = target.subject.name
    definition, fault = scope.definitions[name], Fault(place, "derivatives.held-fixed", name=shown(name))

    def folded(node: Node) -> Node:
        if (node.op, node.name) != (Op.NAMED, name):
            return node.map(folded)
        found, parameters = dict[str, Node](), definition.parameters
        if not match(definition.body, node.body, frozenset(parameters), found) or len(found) < len(parameters):
            raise fault
        return Node(Op.CALL, (found[parameter] for parameter in parameters), name)

    def unfolded(node: Node) -> Node:
        if (node.op, node.name) != (Op.CALL, name):
            return node.map(unfolded)
        values = dict(zip(definition.parameters, node.args, strict=True))
        return Node(Op.NAMED, [substitute(definition.body, values)], name)

    if _shared(scope, folded(body), target):
        raise fault
    member = replace(target, subject=folded(target.subject))
    return unfolded(_by_variable(folded(body), member, shape_of(scope, target.subject)))


def _place(indices: tuple[Node, ...], shape: Shape) -> Node:
    """The matrix with a 1 at these indices."""
    if len(indices) == 2:
        return arrays.outer(*map(arrays.unit, indices, shape))
    rows, columns = shape
    return arrays.transposed(arrays.unit(indices[0], columns)) if rows == ONE else arrays.unit(indices[0], rows)


def gradient(body: Node, target: Target, domain: Node) -> Node:
    """The domain gives the variable's size: it is a set of matrices, or a point that has that size."""
    direction = var(fresh(r"\Delta", body.free | domain.free | target.subject.free))
    slope = _slope(body, target, arrays.transposed(direction) if target.transposed else direction)
    return bind(Op.GRADIENT, direction.name, slope, domain)


def _slope(body: Node, target: Target, direction: Node) -> Node:
    step = var(fresh(r"\epsilon", body.free | direction.free | target.subject.free))
    if target.letter:
        moved = substitute(body, {target.letter: _moved(target.variable, step * direction, target)})
    else:
        moved = _member_moved(body, target, step * direction)
    return bind(Op.DIFF, step.name, moved, ZERO)


def _moved(node: Node, change: Node, target: Target) -> Node:
    return (node**-1 + change) ** -1 if target.inverted else node + change


def _member_moved(body: Node, target: Target, change: Node) -> Node:
    """Every x_i gains the change if i = j. The marks keep j and the change from the body's own binders."""
    member = target.subject
    marks = {f"<{position}>": index for position, index in enumerate(member.args)}

    def varied(node: Node) -> Node:
        node = node.map(varied)
        if (node.op, node.name, len(node.args)) != (Op.CALL, member.name, len(marks)):
            return node
        return _moved(node, arrays.delta(*zip(node.args, map(var, marks), strict=True)) * var("<change>"), target)

    return substitute(varied(body), {**marks, "<change>": change})


def _spoken(node: Node) -> frozenset[str]:
    """Its names, without the T of a transpose."""
    marks = {part.args[1].name for part in node.parts if part.op == Op.POW and is_transposed(part)}
    return names(node) - marks


def _shared(scope: Scope, body: Node, target: Target) -> set[str]:
    """What a defined name is made of, and the body speaks of apart from it. Counts and indices cannot vary."""
    return {name for name in _spoken(body) & names(target.subject) if not scope.is_index(name)} - {target.letter}


def _through_definition(body: Node, target: Target, place: Token) -> Node:
    """The rule for an inverse function, where the page leaves no doubt about what varies."""
    subject = target.subject
    only = [var(name) for name in subject.free] if len(names(subject)) == 1 else []
    source = body if body.op == Op.VAR else next(iter(only), None)
    if source is None:
        raise Fault(place, "derivatives.held-fixed", name=target.letter)
    rate = bind(Op.DIFF, source.name, subject, source)
    return (ONE if body == source else bind(Op.DIFF, source.name, released(body, [target]), source)) / rate


def _refuse_stray(scope: Scope, body: Node, target: Target, place: Token) -> None:
    """Nobody takes the gradient of a letter that they mean to be constant, unless the page has said what it is."""
    variable = target.variable.name
    if variable in names(body) or not shape_of(scope, target.subject):
        return
    equations = (names(given.statement) for given in scope.givens if given.statement.name == "=")
    tied = {name for spoken in equations if variable in spoken for name in spoken}
    unknown = [name for name in _spoken(body) if (name in tied or not scope.knows(name)) and not scope.is_index(name)]
    if unknown:
        raise Fault(place, "derivatives.stray", name=shown(min(unknown)), variable=shown(variable))


def _refuse_untied(scope: Scope, body: Node, target: Target, place: Token) -> None:
    """A reader ties w_j to a bold w, and a bold w_k to a bold W, also where the page never says how."""
    own = target.subject.name
    for other in sorted(names(body) - {own}):
        for whole, part in ((own, other), (other, own)):
            letter, _, script = part.partition("_")
            is_component = whole in bold_forms(letter) and (slots(script) or (not script and own not in names(body)))
            is_column = letter != plain_form(letter) and whole == capital(letter) != letter and slots(script)
            if is_component or (is_column and own not in names(body)):
                raise Fault(place, "derivatives.untied", whole=whole, part=shown(part))
