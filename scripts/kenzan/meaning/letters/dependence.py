"""Nothing that varies is held fixed: refuse a formula whose tree shows less dependence than its reader sees."""

import re
from collections.abc import Collection

from kenzan.core.diagnostic import Fault, Placed
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.template import arguments, indices, shown
from kenzan.core.tree import BINDERS, EXTREMA, E, Node, names, var
from kenzan.meaning.linear.vectors import bold_forms, vectors_holding
from kenzan.meaning.scope import Scope
from kenzan.meaning.trees import parts_of
from kenzan.syntax.names import INCREMENT

BOLD = re.compile(r"(\\(hat|bar|tilde)\{)?\\(boldsymbol|vec)\b")
# One letter in any of these fonts is how some book prints a vector, a matrix or an operator.
IN_A_FONT = re.compile(r"(\\(hat|bar|tilde)\{)?\\(mathrm|mathtt|mathfrak|mathcal|mathscr|underline)\{(\\|[A-Za-z]\})")
# Whatever a bold letter turns out to be, these treat it as they treat a number.
LINEAR = {Op.ADD, Op.SUM, Op.INT, Op.LIM, Op.EXPECT, Op.NAMED, Op.CALL, Op.AND, Op.OR, Op.IMPLIES, Op.IFF, Op.ALL}


def refuse_hidden(node: Node, varied: Collection[str], scope: Scope, place: Placed | int) -> None:
    """A label, or a family that a recurrence defines, depends on letters that are not among its children."""
    for region in (part.name for part in parts_of(node, Op.SET)):
        if region in scope.usage.elements and (moving := scope.usage.letters[region].intersection(varied)):
            raise Fault(place, "names.hidden-in-set", name=region, letter=min(moving))
    if not (varied and scope.hidden):
        return
    wholes = {letter.partition("_")[0] for letter in varied}  # to vary a component is to vary its vector
    varied = wholes.union(varied, *map(bold_forms, wholes))
    for name in sorted(names(node) & scope.hidden.keys()):
        if reached := _behind(name, scope).intersection(varied):
            if name in scope.usage.recurrent:
                raise Fault(place, "names.hidden-in-recurrence", name=shown(name), letter=shown(min(reached)))
            if name in scope.usage.labelled or name.startswith(INCREMENT):
                raise Fault(place, "names.named-after", name=shown(name), letter=min(reached))
            raise Fault(place, "names.hidden-in-label", name=shown(name), letter=min(reached))


def _behind(name: str, scope: Scope) -> set[str]:
    """All that a name depends on unseen, also through definitions and other such names."""
    found, pending = set[str](), set(scope.hidden[name])
    while pending:
        found.add(letter := pending.pop())
        definition = scope.definitions.get(letter)
        made_of = names(definition.body) - set(definition.parameters) if definition else frozenset()
        pending |= (made_of | scope.hidden.get(letter, frozenset())) - found
    return found


def refuse_held(claim: Node, scope: Scope, place: Placed | int, varied: Collection[str] = ()) -> None:
    """The claim as it was read, with `varied` for the variables that it varies without a binder, as `\\propto` does."""
    refuse_unreached(claim, varied, scope, place)
    binders = parts_of(claim, *BINDERS)
    for node in binders:
        if node.op != Op.ALL:
            refuse_unreached(node.body, [node.name], scope, place)
        if node.op in (Op.INT, Op.LIM, *EXTREMA):
            refuse_local_definition(node.body, node.name, scope, place)
        operand = node.body.name if node.op == Op.DIFF and node.body.op == Op.VAR else ""
        if operand.endswith("'") and operand in claim.free - {node.name} and not scope.knows(operand):
            raise Fault(place, "names.unreadable-derivative", name=operand)  # the y' of `\frac{d}{dx} y'`
    exponentials = (node for node in claim.parts if node.op == Op.EXP or (node.op == Op.POW and node.body == E))
    if may_be_imaginary(claim, scope) and any("i" in node.free for node in exponentials):
        raise Fault(place, "names.imaginary")
    sized = [node.name for node in binders if node.op == Op.GRADIENT or node.domain.has(Op.MATRICES)]
    second_points = [name for name in claim.free if name.rstrip("'") in varied and scope.shape(name.rstrip("'"))]
    if unknown := of_unknown_size(claim, scope) - {*sized, *second_points}:
        _undeclared_bold(claim, unknown, scope, place, {})


def may_be_imaginary(claim: Node, scope: Scope) -> bool:
    """Whether it has a free i that the page neither declares nor counts with."""
    return "i" in claim.free and not (scope.knows("i") or "i" in scope.usage.slots)


def needs_real_i(statement: Node) -> bool:
    """An identity of plain arithmetic holds for the imaginary unit too. `i^2 \\ge 0` and `|i|^2 = i^2` do not."""
    parts = [part for part in statement.parts if "i" in part.free]
    if any(part.op in (Op.REL, Op.MEMBER) and part.name != "=" and var("i") in part.args for part in parts):
        return False  # `i > 0` says that it is real
    return not all(map(_is_arithmetic, parts))


def _is_arithmetic(node: Node) -> bool:
    if node.op == Op.POW:
        return node.args[1].op == Op.NUM and node.args[1].value.denominator == 1
    return node.op in (Op.VAR, Op.ADD, Op.MUL, Op.DIV, Op.NAMED) or (node.op == Op.REL and node.name == "=")


def refuse_unreached(body: Node, varied: Collection[str], scope: Scope, place: Placed | int) -> None:
    """Besides what is hidden: a variable such as `x_1` is also part of a vector, or of a sum over `x_i`."""
    refuse_hidden(body, varied, scope, place)
    for letter in varied:
        if held := names(body).intersection(vectors_holding(scope, letter)):
            raise Fault(place, "vectors.component-held", component=letter, vector=min(held))
    for letter in (letter for letter in varied if letter in scope.usage.elements):
        for call in (part for part in parts_of(body, Op.CALL) if part.name == scope.usage.elements[letter]):
            summed = any(index.free - body.free for index in indices(call))
            if summed or latex(call).replace(" ", "") == letter.replace(" ", ""):
                raise Fault(place, "names.member-held", member=letter, family=latex(call))


def refuse_local_definition(body: Node, letter: str, scope: Scope, place: Placed | int) -> None:
    """After `v := \\sigma^2`, a σ in `\\int … dv` moves with v. Of several letters, no reader could tell which does."""
    definition = scope.definitions.get(letter)
    sources = names(definition.body) if definition and not definition.parameters else frozenset()
    if len(sources) == 1 and sources <= body.free and not scope.is_index(min(sources)):
        raise Fault(place, "names.defined-variable", name=letter, letter=min(sources))


def of_unknown_size(claim: Node, scope: Scope) -> set[str]:
    """The bold names, and the free letters in another font, that the page does not declare."""
    spoken = parts_of(claim, Op.VAR, Op.CALL)
    letters = claim.free | {node.name for node in spoken if node.args and not arguments(node)}
    found = {node.name for node in spoken if is_bold(node.name)} | set(filter(IN_A_FONT.match, letters))
    return found - scope.all_declarations().keys()


def _undeclared_bold(node: Node, unknown: set[str], scope: Scope, place: Placed | int, seen: dict[Node, str]) -> str:
    """The letter of unknown size whose shape the node has, if any. Only sums and multiples of one are read."""
    if node not in seen:
        found = [_undeclared_bold(arg, unknown, scope, place, seen) for arg in node.args]
        bold = [letter for letter in found if letter]
        if bold and not _is_linear(node, found, scope):
            raise Fault(place, "names.undeclared-bold", name=shown(bold[0]))
        if node.op in (Op.VAR, Op.CALL):
            seen[node] = node.name if node.name in unknown else ""
        else:
            seen[node] = bold[0] if bold and node.op != Op.REL else ""
    return seen[node]


def is_bold(name: str) -> bool:
    return bool(BOLD.match(name))


def _is_linear(node: Node, bold: list[str], scope: Scope) -> bool:
    if node.op == Op.MUL:
        others = [arg for arg, letter in zip(node.args, bold, strict=True) if not letter]
        return len(others) == len(bold) - 1 and not any(scope.shape(name) for arg in others for name in names(arg))
    if node.op == Op.DIV:
        return not bold[1]
    return node.op in LINEAR or (node.op == Op.REL and node.name in ("=", r"\ne"))
