"""Cut runs such as x_1, ..., x_n at one another's ends, so that any two variables are the same or apart."""

from dataclasses import replace
from itertools import pairwise

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.template import SLOT
from kenzan.core.tree import Node, var
from kenzan.meaning.joints import HOLE, Density, Values, Variable, bound_in, offset_of, tidied

RUN = f"{HOLE}:{HOLE}"
LONGEST_LISTED = 6


def _place(index: Node) -> tuple[bool, bool, str, object]:
    """A number comes before n, and n before N, as authors mean them."""
    constant, start = offset_of(index)
    return bool(index.free), any(name.isupper() for name in index.free), start, constant


def _span(variable: Variable) -> tuple[Node, Node]:
    return variable.indices[0], tidied(variable.indices[-1] + 1)


class Runs:
    def __init__(self, densities: list[Density], claim: Node, offset: int) -> None:
        self.offset, self.free = offset, claim.free
        variables = {variable for density in densities for variable in density.values}
        self.cuts: dict[str, list[Node]] = {}
        for stem in {variable.stem for variable in variables if RUN in variable.stem}:
            members = [each for each in variables if each.stem in (stem, stem.replace(RUN, HOLE))]
            points = sorted({point for member in members for point in _span(member)}, key=_place)
            if any(point.free & bound_in(claim) for point in points):
                continue  # a cut that moves with a sum's index would mean nothing outside the sum
            starts = {_place(point)[:3] for point in points}
            if len(starts) > len({start[:2] for start in starts}):
                raise Fault(offset, "density.runs-overlap", variable=min(members).text)
            self.cuts[stem] = points

    def cut(self, density: Density) -> Density:
        heads, conditions = self._side(density.heads), self._side(density.conditions)
        for variable in heads.keys() & conditions.keys():
            raise Fault(self.offset, "density.repeated", variable=variable.text)
        return replace(density, heads=heads, conditions=conditions)

    def _side(self, side: Values) -> Values:
        found: Values = {}
        for variable, value in side.items():
            if RUN in variable.stem and (value.op, value.name) != (Op.CALL, variable.stem.replace(RUN, SLOT)):
                raise Fault(self.offset, "density.inside-a-run", letter=variable.text)
            for piece, own in self._pieces(variable) if variable.stem in self.cuts else [(variable, value)]:
                if piece in found:
                    raise Fault(self.offset, "density.repeated", variable=piece.text)
                found[piece] = own
        return found

    def _pieces(self, run: Variable) -> list[tuple[Variable, Node]]:
        low, high = map(_place, _span(run))
        found = []
        for start, end in pairwise(point for point in self.cuts[run.stem] if low <= _place(point) <= high):
            length = tidied(end - start)
            if length.op == Op.NUM and length.value <= LONGEST_LISTED:
                single = run.stem.replace(RUN, HOLE)
                found += [Variable(single, (tidied(start + step),)) for step in range(int(length.value))]
            else:
                found.append(Variable(run.stem, (start, tidied(end - 1))))
        return [(piece, self._value(piece)) for piece in found]

    def _value(self, piece: Variable) -> Node:
        """The x_t that a run holds is the x_t that the step writes beside it."""
        if piece.text + "'" in self.free:
            raise Fault(self.offset, "density.inside-a-run", letter=piece.text)
        member = Node(Op.CALL, piece.indices, piece.stem.replace(HOLE, SLOT))
        return var(piece.text) if piece.text in self.free else member
