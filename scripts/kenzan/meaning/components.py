"""A vector whose components the givens restrict one by one is, to the engines, the family of those components.

Both engines can meet `\\theta_k > 0` and `\\sum_k \\theta_k = 1` for a family, and neither could for a matrix.
"""

from dataclasses import replace

from kenzan.core.op import Op
from kenzan.core.operations import shape
from kenzan.core.problem import Declaration, Problem
from kenzan.core.template import SLOT, slots
from kenzan.core.tree import INTEGERS, ONE, REALS, Node, apply, rel
from kenzan.meaning import arrays
from kenzan.meaning.vectors import plain_form


def by_components(problem: Problem) -> Problem:
    """Also, a given that names the blocks of a matrix becomes one equation for each."""
    if any(given.has(Op.MATRIX) for given in problem.givens):
        problem = replace(
            problem, givens=tuple(part for given in problem.givens for part in _blockwise(given, problem))
        )
    spoken = [given for given in problem.givens if given.has(Op.ALL, Op.SUM)]
    entries = [part for given in spoken for part in given.parts if part.op == Op.ENTRY]
    holders = {entry.body.name for entry in entries if entry.body.op in (Op.VAR, Op.CALL)}
    held = {name: problem.declared(name) for name in sorted(holders) if not problem.declared(name).values.name}
    if not held:
        return problem
    families = [_family(problem, entry) for entry in held.values()]
    replaced = {*held, *(entry.name for entry in families)}
    return replace(
        problem,
        claim=_rewritten(problem.claim, held),
        givens=tuple(_rewritten(given, held) for given in problem.givens),
        declarations=(*(entry for entry in problem.declarations if entry.name not in replaced), *families),
        hints=tuple(_rewritten(hint, held) for hint in problem.hints),
        named=tuple((text, _rewritten(value, held)) for text, value in problem.named),
    )


def _blockwise(given: Node, problem: Problem) -> list[Node]:
    for listed, whole in (given.args, given.args[::-1]) if given.op == Op.REL and given.name == "=" else ():
        is_free = whole.op == Op.VAR and not problem.declared(whole.name).values.name  # then it is simply replaced
        if (
            listed.op == Op.MATRIX
            and not is_free
            and any(shape(cell, problem) for row in listed.args for cell in row.args)
        ):
            heights = [shape(row, problem)[0] for row in listed.args]
            widths = [(shape(cell, problem) or (ONE, ONE))[1] for cell in listed.body.args]
            return [
                _block_equation(cell, arrays.block(whole, arrays.place(heights, i), arrays.place(widths, j)), problem)
                for i, row in enumerate(listed.args)
                for j, cell in enumerate(row.args)
            ]
    return [given]


def _block_equation(cell: Node, block: Node, problem: Problem) -> Node:
    return rel(cell, "=", block if shape(cell, problem) else apply(Op.TRACE, block))


def _rank(entry: Declaration) -> int:
    return sum(size != ONE for size in entry.values.args)


def _family_name(entry: Declaration) -> str:
    letter, further = plain_form(entry.name), ",".join(SLOT * _rank(entry))
    if letter.endswith(SLOT + "}"):
        return f"{letter[:-1]},{further}}}"
    return f"{{{letter}}}_{{{further}}}" if "_" in letter else f"{letter}_{{{further}}}"


def _family(problem: Problem, entry: Declaration) -> Declaration:
    members = [part for given in problem.givens for part in _asserted(given) if part.op == Op.MEMBER]
    whole = any(
        part.args[1] == INTEGERS and part.body.op == Op.ENTRY and part.body.body.name == entry.name for part in members
    )
    return Declaration(_family_name(entry), INTEGERS if whole else REALS, (REALS,) * _rank(entry) + entry.domain)


def _asserted(given: Node) -> list[Node]:
    """What a universal given says of every index."""
    if given.op != Op.ALL:
        return []
    return _asserted(given.body) or [given.body]


def _member(holder: Node, entry: Declaration, row: Node, column: Node) -> Node:
    indices = [index for index, size in zip((row, column), entry.values.args, strict=True) if size != ONE]
    own = slots(entry.name)
    return Node(Op.CALL, (*holder.args[:own], *indices, *holder.args[own:]), _family_name(entry))


def _rewritten(node: Node, held: dict[str, Declaration]) -> Node:
    def inside(part: Node) -> Node:
        return part.map(lambda arg: _rewritten(arg, held))

    holder = node.body if node.op == Op.ENTRY else node
    if holder.op not in (Op.VAR, Op.CALL) or holder.name not in held:
        return inside(node)
    entry, holder = held[holder.name], inside(holder)
    if node.op == Op.ENTRY:
        return _member(holder, entry, *(_rewritten(index, held) for index in node.args[1:]))
    rows, columns = entry.values.args
    if columns == ONE:
        return arrays.column(lambda index: _member(holder, entry, index, ONE), rows)

    def column(index: Node) -> Node:
        return arrays.column(lambda row: _member(holder, entry, row, index), rows)

    return arrays.summed(
        lambda index: apply(Op.MATMUL, column(index), arrays.transposed(arrays.unit(index, columns))), columns
    )
