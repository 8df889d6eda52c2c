"""A vector whose components the givens restrict one by one is, to the engines, the family of those components.

Both engines can meet `\\theta_k > 0` and `\\sum_k \\theta_k = 1` for a family, and neither could for a matrix.
"""

from dataclasses import replace

from kenzan.core.op import Op
from kenzan.core.operations import shape
from kenzan.core.problem import Declaration, Problem
from kenzan.core.sizes import Shape
from kenzan.core.template import SLOT, slots
from kenzan.core.tree import INTEGERS, ONE, REALS, TRUE, Node, apply, names, rel
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.vectors import plain_form
from kenzan.meaning.trees import parts_of

Held = dict[str, tuple[Shape, str]]  # for each vector or matrix, its shape and the name of its family


def by_components(problem: Problem) -> Problem:
    """Also, a given that names the blocks of a matrix becomes one equation for each."""
    givens = tuple(part for given in problem.givens for part in _blockwise(given, problem))
    held = _restricted(problem, givens)
    if not held:
        return replace(problem, givens=givens)
    families = [_family(problem.declared(name), members, givens) for name, (_, members) in held.items()]
    replaced = {*held, *(entry.name for entry in families)}
    return replace(
        problem,
        claim=_rewritten(problem.claim, held),
        givens=tuple(_rewritten(given, held) for given in givens),
        declarations=(*(entry for entry in problem.declarations if entry.name not in replaced), *families),
        hints=tuple(_rewritten(hint, held) for hint in problem.hints),
        named=tuple((text, _rewritten(value, held)) for text, value in problem.named),
    )


def _blockwise(given: Node, problem: Problem) -> list[Node]:
    if given.op != Op.REL or given.name != "=":
        return [given]
    listed, whole = sorted(given.args, key=lambda side: side.op != Op.MATRIX)
    is_free = whole.op == Op.VAR and not problem.declared(whole.name).values.name  # then it is simply replaced
    if listed.op != Op.MATRIX or is_free or not any(shape(cell, problem) for row in listed.args for cell in row.args):
        return [given]
    heights = [shape(row, problem)[0] for row in listed.args]
    widths = [(shape(cell, problem) or (ONE, ONE))[1] for cell in listed.body.args]
    found = []
    for i, row in enumerate(listed.args):
        for j, cell in enumerate(row.args):
            block = arrays.block(whole, arrays.place(heights, i), arrays.place(widths, j))
            found.append(rel(cell, "=", block if shape(cell, problem) else apply(Op.TRACE, block)))
    return found


def _restricted(problem: Problem, givens: tuple[Node, ...]) -> Held:
    """A definite matrix stays one, since a family could not say that it is."""
    entries = [part for given in givens if given.has(Op.ALL, Op.SUM) for part in parts_of(given, Op.ENTRY)]
    holders = {entry.body.name for entry in entries if entry.body.op in (Op.VAR, Op.CALL)}
    held, taken = Held(), set(names(problem.claim)).union(*map(names, givens))
    for entry in map(problem.declared, sorted(holders)):
        if not entry.values.name:
            members = _family_name(entry)
            while members in taken:
                members = f"{{{members}}}"  # it prints the same
            taken.add(members)
            held[entry.name] = entry.values.args, members
    return held


def _rank(entry: Declaration) -> int:
    return sum(size != ONE for size in entry.values.args)


def _family_name(entry: Declaration) -> str:
    letter, further = plain_form(entry.name), ",".join(SLOT * _rank(entry))
    if letter.endswith(SLOT + "}"):
        return f"{letter[:-1]},{further}}}"
    return f"{{{letter}}}_{{{further}}}" if "_" in letter else f"{letter}_{{{further}}}"


def _family(entry: Declaration, members: str, givens: tuple[Node, ...]) -> Declaration:
    stated = [_for_every_index(given) for given in givens if given.op == Op.ALL]
    whole = [part.body for part in stated if part.op == Op.MEMBER and part.args[1] == INTEGERS]
    is_whole = any(part.op == Op.ENTRY and part.body.name == entry.name for part in whole)
    return Declaration(members, INTEGERS if is_whole else REALS, (REALS,) * _rank(entry) + entry.domain)


def _for_every_index(given: Node) -> Node:
    """What it says, if it leaves no index out."""
    return _for_every_index(given.body) if given.op == Op.ALL and given.condition == TRUE else given


def _rewritten(node: Node, held: Held) -> Node:
    holder = node.body if node.op == Op.ENTRY else node
    if holder.op not in (Op.VAR, Op.CALL) or holder.name not in held:
        return node.map(lambda arg: _rewritten(arg, held))
    (rows, columns), members = held[holder.name]
    args, own = [_rewritten(arg, held) for arg in holder.args], slots(holder.name)

    def member(row: Node, column: Node) -> Node:
        indices = [index for index, size in ((row, rows), (column, columns)) if size != ONE]
        return Node(Op.CALL, (*args[:own], *indices, *args[own:]), members)

    def column(index: Node) -> Node:
        return arrays.column(lambda row: member(row, index), rows)

    if node.op == Op.ENTRY:
        return member(*(_rewritten(index, held) for index in node.args[1:]))
    if columns == ONE:
        return column(ONE)
    return arrays.summed(lambda index: arrays.outer(column(index), arrays.unit(index, columns)), columns)
