"""Settle which products, bars and powers are those of matrices, and check that the sizes fit."""

from collections.abc import Mapping
from functools import lru_cache, reduce

from kenzan.core.diagnostic import Fault
from kenzan.core.latex import latex
from kenzan.core.op import Op
from kenzan.core.problem import Declaration
from kenzan.core.tree import BINDERS, HALF, ONE, ZERO, Node, apply, bind, joined, num, var

Shape = tuple[Node, ...]  # rows and columns; empty for a number
Shaped = tuple[Node, Shape]
ANY = Node(Op.ANY_SIZE)  # of an identity matrix, until its neighbour tells
HIGHEST_POWER = 16


def _is_squared_norm(node: Node) -> bool:
    return (
        node.op == Op.TRACE and node.body.op == Op.MATMUL and node.body.body == apply(Op.TRANSPOSE, node.body.args[1])
    )


@lru_cache(maxsize=64)
def _memory(reader: str, matrices: tuple[tuple[str, Shape], ...]) -> dict[tuple[Node, frozenset[str]], Shaped]:
    """An unfolded definition is one subtree that occurs many times, in many steps."""
    return {}


class Shapes:
    def __init__(self, declarations: Mapping[str, Declaration], offset: int) -> None:
        self.offset = offset
        self.matrices = {name: each.values.args for name, each in declarations.items() if each.values.op == Op.MATRICES}
        self.seen = _memory(type(self).__name__, tuple(self.matrices.items()))

    def settle(self, node: Node) -> Node:
        """The same formula, without `named` wrappers and with the operations of matrices told apart."""
        return self._sized(self.of(node, frozenset())[0], None)

    def of(self, node: Node, bound: frozenset[str]) -> Shaped:
        if (found := self.seen.get((node, bound))) is None:
            found = self.seen[node, bound] = self._of(node, bound)
        return found

    def _of(self, node: Node, bound: frozenset[str]) -> Shaped:
        if node.op == Op.NAMED:
            return self.of(node.body, bound)
        if node.op in BINDERS:
            return self._binder(node, bound)
        parts = [self.of(arg, bound) for arg in node.args]
        rebuilt = Node(node.op, (part for part, _ in parts), node.name)
        if node.op in (Op.VAR, Op.CALL):
            return rebuilt, () if node.name in bound else self.matrices.get(node.name, ())
        if node.op == Op.IDENTITY:
            size = rebuilt.args or (ANY,)
            return apply(Op.IDENTITY, *size), size * 2
        if node.op == Op.MATRIX:
            shape = (num(len(node.args)), num(len(node.args[0].args)))
            return self._collapsed(rebuilt, shape)
        if not any(shape for _, shape in parts):
            return self._of_numbers(rebuilt), ()
        return getattr(self, f"_{node.op}", self._refuse)(rebuilt, parts)

    def _fault(self, cause: str) -> Fault:
        return Fault(
            self.offset, cause + r"`given:` の `\mathbb{R}^{m \times n}` と、積の順序や転置を確かめてください。"
        )

    def _refuse(self, node: Node, parts: list[Shaped]) -> Shaped:
        shown = next(latex(part) for part, shape in parts if shape)
        raise self._fault(f"数が必要な場所に、ベクトルか行列 ${shown}$ があります。")

    def _of_numbers(self, node: Node) -> Node:
        if (
            node.op == Op.POW
            and node.args[1] == num(2)
            and node.body.args[1:] == (HALF,)
            and _is_squared_norm(node.body.body)
        ):
            return node.body.body
        if node.op in (Op.TRANSPOSE, Op.DET, Op.TRACE, Op.ENTRY, Op.NORM):
            if node.op in (Op.TRANSPOSE, Op.TRACE) and node.body.has(Op.TRACE):
                return node.body  # of a product that came out 1 by 1
            raise self._fault(f"${latex(node.body)}$ はベクトルや行列として宣言されていません。")
        return node

    def _binder(self, node: Node, bound: frozenset[str]) -> Shaped:
        inner = bound | (self.matrices.keys() & {node.name})
        (body, shape), (domain, extent) = self.of(node.body, inner), self.of(node.domain, bound)
        if extent:
            raise Fault(self.offset, "ベクトルや行列による微分は検算できません。成分やスカラーで微分してください。")
        if shape and node.op not in (Op.SUM, Op.INT, Op.DIFF, Op.LIM):
            self._refuse(node, [(body, shape)])
        return bind(node.op, node.name, body, domain, self.of(node.condition, inner)[0]), shape

    def _sized(self, node: Node, size: Node | None) -> Node:
        """Give the identity matrices of unknown size this one, or the page's only one."""
        if node == ANY:
            sizes = {side for shape in self.matrices.values() for side in shape}
            if size is None and len(sizes - {ONE}) != 1:
                raise Fault(self.offset, "単位行列の大きさが決まりません。`I_n` のように書いてください。")
            return size or (sizes - {ONE}).pop()
        return node.map(lambda arg: self._sized(arg, size)) if node.has(ANY.op) else node

    def _alike(self, parts: list[Shaped]) -> tuple[list[Node], Shape]:
        model, shape = min(((part, shape) for part, shape in parts if shape), key=lambda part: ANY in part[1])
        for part, own in parts:
            if own != shape and part != ZERO and not (ANY in own and shape[0] == shape[1]):
                raise self._fault(f"${latex(model)}$ と ${latex(part)}$ の大きさが合いません。")
        return [self._sized(part, shape[0]) if own else apply(Op.SCALE, ZERO, model) for part, own in parts], shape

    def _add(self, node: Node, parts: list[Shaped]) -> Shaped:
        args, shape = self._alike(parts)
        return Node(Op.ADD, args), shape

    def _rel(self, node: Node, parts: list[Shaped]) -> Shaped:
        if node.name != "=":
            return self._refuse(node, parts)
        return Node(Op.REL, self._alike(parts)[0], "="), ()

    def _expect(self, node: Node, parts: list[Shaped]) -> Shaped:
        return node, parts[0][1]

    def _mul(self, node: Node, parts: list[Shaped]) -> Shaped:
        numbers = [part for part, shape in parts if not shape]
        chain: list[Shaped] = []
        for part in (part for part in parts if part[1]):
            chain.append(part)
            rows = [index for index, (_, shape) in enumerate(chain) if shape[0] == ONE]
            if part[1][1] == ONE and rows:  # from a row to a column is a number
                numbers.append(self._collapsed(*reduce(self._times, chain[rows[-1] :]))[0])
                del chain[rows[-1] :]
        if not chain:
            return joined(Op.MUL, numbers), ()
        matrix, shape = reduce(self._times, chain)
        return apply(Op.SCALE, joined(Op.MUL, numbers), matrix) if numbers else matrix, shape

    _matmul = _scale = _mul  # so that settling twice changes nothing

    def _inverse(self, node: Node, parts: list[Shaped]) -> Shaped:
        return node, self._square(parts)

    def _times(self, left: Shaped, right: Shaped) -> Shaped:
        (a, (rows, inner)), (b, (middle, columns)) = left, right
        if inner != middle and ANY not in (inner, middle):
            raise self._fault(f"${latex(a)}$ の列の数と ${latex(b)}$ の行の数が合いません。")
        size = middle if inner == ANY else inner
        shape = (size if rows == ANY else rows, size if columns == ANY else columns)
        return apply(Op.MATMUL, self._sized(a, size), self._sized(b, size)), shape

    def _collapsed(self, node: Node, shape: Shape) -> Shaped:
        return (apply(Op.TRACE, node), ()) if shape == (ONE, ONE) else (node, shape)

    def _div(self, node: Node, parts: list[Shaped]) -> Shaped:
        if parts[1][1]:
            return self._refuse(node, parts[1:])
        return apply(Op.SCALE, ONE / node.args[1], node.body), parts[0][1]

    def _transpose(self, node: Node, parts: list[Shaped]) -> Shaped:
        return apply(Op.TRANSPOSE, node.body), parts[0][1][::-1]

    def _square(self, parts: list[Shaped]) -> Shape:
        part, shape = parts[0]
        if not shape or shape[0] != shape[1]:
            raise self._fault(f"${latex(part)}$ は正方行列ではありません。")
        return shape

    def _pow(self, node: Node, parts: list[Shaped]) -> Shaped:
        base, exponent = node.args
        if exponent in (var("T"), -var("T")) and parts[0][1]:
            turned = self._transpose(node, parts)
            return turned if exponent.op == Op.VAR else (apply(Op.INVERSE, turned[0]), self._square(parts))
        shape = self._square(parts)
        if exponent.op != Op.NUM or exponent.value.denominator != 1 or abs(exponent.value) > HIGHEST_POWER:
            raise Fault(
                self.offset, f"行列のべきは、絶対値が {HIGHEST_POWER} 以下の整数だけ検算できます。積で書いてください。"
            )
        factors = [apply(Op.INVERSE, base) if exponent.value < 0 else base] * int(abs(exponent.value))
        return reduce(lambda a, b: apply(Op.MATMUL, a, b), factors or [apply(Op.IDENTITY, shape[0])]), shape

    def _det(self, node: Node, parts: list[Shaped]) -> Shaped:
        self._square(parts)
        return self._sized(node, None), ()

    _trace = _det

    def _abs(self, node: Node, parts: list[Shaped]) -> Shaped:
        return self._norm(node, parts) if ONE in parts[0][1] else self._det(apply(Op.DET, node.body), parts)

    def _norm(self, node: Node, parts: list[Shaped]) -> Shaped:
        if ONE not in parts[0][1]:
            raise Fault(
                self.offset, r"行列のノルムには何通りもあります。`\mathrm{tr}(A^\top A)` などで書いてください。"
            )
        return apply(Op.TRACE, apply(Op.MATMUL, apply(Op.TRANSPOSE, node.body), node.body)) ** HALF, ()

    def _entry(self, node: Node, parts: list[Shaped]) -> Shaped:
        indices, shape = list(node.args[1:]), parts[0][1]
        if ONE in shape and len(indices) == 1:
            indices.insert(shape.index(ONE), ONE)
        if len(indices) != 2 or any(shape for _, shape in parts[1:]):
            raise self._fault(f"${latex(node.body)}$ の添字の数が合いません。")
        return apply(Op.ENTRY, self._sized(node.body, None), *indices), ()
