"""A model as LaTeX, for the author to recompute."""

import re

from flint import arb_mat, fmpq

from kenzan.core.latex import call
from kenzan.core.problem import OUTCOME
from kenzan.engine.refute.models import Key, Model
from kenzan.engine.refute.numbers import Value, show


def values_of(model: Model) -> tuple[str, ...]:
    found = [_set(name, cells) for name, cells in model.sets.items()]
    for key in sorted((key for key in model.table if key in model.asked and not key[2]), key=_order):
        name, args = key[0], tuple(model.points[label] for label in key[1])
        value = model.value(name, args) if name in model.plan.totals else model.table[key]
        found.append(call(name.replace(OUTCOME.name, r"\omega"), [*map(show, args)]) + f" = {_typeset(value)}")
    return (*found, *(_function(model, name, formula) for name, formula in model.formulas.items()))


def _order(key: Key) -> tuple[bool, str, list[tuple[int, ...]]]:
    return bool(key[1]), key[0], [(label,) if isinstance(label, int) else label for label in key[1]]


def _set(name: str, cells: list[tuple[Value, Value]]) -> str:
    points, weights = (", ".join(map(show, column)) for column in zip(*cells, strict=True))
    plain = all(weight == 1 for _, weight in cells)
    return rf"{name} = \{{{points}\}}" + ("" if plain else rf"\ (\text{{測度}}\ {weights})")


def _function(model: Model, name: str, formula: str) -> str:
    parts = {part: show(value) for (owner, args, part), value in model.table.items() if owner == name and not args}
    if not (formula and parts):
        return rf"{name.replace('#', 'i')} : \text{{ある滑らかな関数}}"
    label = call(name, ["n"] if name in model.plan.sequences else ["x"] * max(name.count("#"), 1))
    text = formula.format_map(parts).removeprefix("0 + ").replace("(1) ", "")
    return f"{label} = " + re.sub(r"\((\d+)\)", r"\1", text)


def _typeset(value: Value) -> str:
    if isinstance(value, arb_mat):
        rows = r" \\ ".join(" & ".join(map(show, row)) for row in value.tolist())
        return rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}"
    return str(value) if isinstance(value, fmpq) and value.height_bits() < 100 else show(value, 12)
