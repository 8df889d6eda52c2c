"""Linear expressions in letters, which is what indices are made of."""

from fractions import Fraction

from kenzan.core.op import Op
from kenzan.core.tree import Node, infinite, joined, num, var

Linear = dict[str, Fraction]  # the coefficient of each letter, and the constant under ""


def combined(*terms: tuple[Fraction | int, Linear]) -> Linear:
    letters = sorted({letter for _, form in terms for letter in form})
    total = {letter: Fraction(sum(weight * form.get(letter, 0) for weight, form in terms)) for letter in letters}
    return {letter: value for letter, value in total.items() if value}


def constant(form: Linear) -> Fraction | None:
    return form.get("", Fraction(0)) if form.keys() <= {""} else None


def linear(node: Node) -> Linear | None:
    if node.op in (Op.NUM, Op.VAR):
        return combined((node.value, {"": Fraction(1)})) if node.op == Op.NUM else {node.name: Fraction(1)}
    found = [part for part in map(linear, node.args) if part is not None] if node.op in (Op.ADD, Op.MUL) else []
    if not found or len(found) < len(node.args):
        return None
    if node.op == Op.ADD:
        return combined(*((1, part) for part in found))
    return combined((node.body.value, found[1])) if len(found) == 2 and node.body.op == Op.NUM else None


def as_node(form: Linear) -> Node:
    terms = [var(letter) if value == 1 else num(value) * var(letter) for letter, value in form.items() if letter]
    return joined(Op.ADD, [*terms, *([num(form[""])] if "" in form else [])])


def gap(high: Node, low: Node) -> Fraction | None:
    """By how much one exceeds the other, if by a constant."""
    difference = linear(high - low)
    return None if difference is None else constant(difference)


def shifted(index: Node, by: Fraction) -> Node:
    if infinite(index) or not by:
        return index
    return num(index.value + by) if index.op == Op.NUM else index + num(by)
