"""The whole notation, as the parser's two tables."""

from collections.abc import Mapping
from typing import TypeVar

from kenzan.meaning.chance.forms import PROBABILITY_FORMS
from kenzan.meaning.forms.calculus import CALCULUS, EVALUATION
from kenzan.meaning.forms.entries import ENTRIES
from kenzan.meaning.forms.functionals import FUNCTIONALS
from kenzan.meaning.forms.functions import FUNCTION_FORMS, primed
from kenzan.meaning.forms.matrix_signs import MATRIX_SIGNS, dot_product
from kenzan.meaning.forms.operators import EXTREMES, INDEXED
from kenzan.meaning.forms.tuples import TUPLES
from kenzan.meaning.letters.calls import CALLS
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.statements import TABLES
from kenzan.syntax.arithmetic import ARITHMETIC
from kenzan.syntax.parser import Form, Operator

Rule = TypeVar("Rule")


def _in_turn(*tables: Mapping[str, Rule]) -> dict[str, list[Rule]]:
    """For each token, the rules that may read it. An earlier table is asked first."""
    found: dict[str, list[Rule]] = {}
    for table in tables:
        for key, rule in table.items():
            found.setdefault(key, []).append(rule)
    return found


FORMS: dict[str, list[Form]] = _in_turn(
    FUNCTIONALS,
    PROBABILITY_FORMS,
    ENTRIES,
    MATRIX_SIGNS,
    TUPLES,
    EVALUATION,
    EXTREMES,
    TABLES,
    FUNCTION_FORMS,
    CALLS,
    ARITHMETIC,
)
OPERATORS: dict[str, list[Operator]] = _in_turn(
    CALCULUS,
    INDEXED,
)


def parser_for(scope: Scope, where: int) -> Reader:
    return Reader(scope, FORMS, OPERATORS, primed, {r"\cdot": dot_product}, where=where)
