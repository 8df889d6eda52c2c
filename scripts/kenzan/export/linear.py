"""Vectors and matrices in a NumPy function. A matrix is its last two axes, and the axes before them are points."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from kenzan.core.diagnostic import message
from kenzan.core.op import Op
from kenzan.core.operations import shape_among
from kenzan.core.sizes import Shape
from kenzan.core.tree import ONE, Node
from kenzan.export.lookup import plain


def _as_block(value: Any) -> Any:
    return value if np.ndim(value) >= 2 else np.reshape(value, (1, 1))


def _root(matrix: Any) -> Any:
    values, vectors = np.linalg.eigh(matrix)
    return (vectors * np.sqrt(values)[..., np.newaxis, :]) @ np.matrix_transpose(vectors)


OPERATIONS: dict[Op, Callable[..., Any]] = {
    Op.SCALE: lambda number, matrix: np.expand_dims(number, (-2, -1)) * matrix,
    Op.MATMUL: np.matmul,
    Op.TRANSPOSE: np.matrix_transpose,
    Op.INVERSE: np.linalg.inv,
    Op.ROOT: _root,
    Op.DET: np.linalg.det,
    Op.TRACE: np.linalg.trace,
    Op.ENTRY: lambda matrix, row, column: matrix[..., int(row) - 1, int(column) - 1],
    Op.IDENTITY: lambda size: np.eye(int(size)),
    Op.UNIT: lambda index, size: np.eye(int(size))[:, [int(index) - 1]],
    Op.ROW: lambda *blocks: np.concatenate([*map(_as_block, blocks)], axis=-1),
    Op.MATRIX: lambda *rows: np.concatenate(rows, axis=-2),
}


@dataclass(frozen=True)
class Arrays:
    """The names of a formula that are vectors or matrices. Callers pass and get a vector as one axis."""

    shapes: Mapping[str, Shape]
    own: Shape  # that of the formula

    @classmethod
    def of(cls, node: Node) -> "Arrays":
        named = (part for part in node.parts if part.op == Op.SIZED and part.body.op in (Op.VAR, Op.CALL))
        return cls({part.body.name: part.args[1:] for part in named}, shape_among(node, ()))

    def sizes(self, passed: Iterable[str | None]) -> set[str]:
        """The sizes that need not be passed, since an array shows them."""
        return {size.name for name in passed for size in self.shapes.get(name or "", ()) if size.op == Op.VAR}

    def argument(self, name: str | None, value: Any) -> Any:
        shape = self.shapes.get(name or "")
        if callable(value):
            return (lambda *args: self.argument(name, value(*args))) if shape else value
        array = np.asarray(value, dtype=float)
        if shape and array.ndim < (1 if shape[1] == ONE else 2):
            raise ValueError(message("export.not-an-array", name=plain(name or "")))
        return array[..., np.newaxis] if shape and shape[1] == ONE else array

    def measured(self, values: Mapping[str, Any]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name in self.shapes.keys() & values.keys():
            array = values[name](1) if callable(values[name]) else values[name]
            found |= {size.name: length for size, length in zip(self.shapes[name], array.shape[-2:], strict=True)}
        return found

    def points(self, name: str | None, value: Any) -> tuple[int, ...]:
        axes: tuple[int, ...] = np.shape(value)
        return axes[:-2] if name in self.shapes else axes

    def result(self, value: Any, points: list[tuple[int, ...]]) -> Any:
        spread = value + np.zeros(np.broadcast_shapes(*points) + (1,) * len(self.own))
        return spread[..., 0] if self.own[1:] == (ONE,) else spread
