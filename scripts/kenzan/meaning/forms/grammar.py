"""The whole notation, as the parser's tables."""

from collections.abc import Mapping

from kenzan.meaning.chance.forms import PROBABILITY_FORMS
from kenzan.meaning.forms.calculus import CALCULUS, EVALUATION
from kenzan.meaning.forms.functionals import FUNCTIONALS
from kenzan.meaning.forms.functions import FUNCTION_FORMS, primed
from kenzan.meaning.forms.matrix_signs import MATRIX_SIGNS, dot_product
from kenzan.meaning.forms.operators import EXTREMES, INDEXED
from kenzan.meaning.forms.tuples import TUPLES
from kenzan.meaning.letters.calls import CALLS
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.statements import TABLES
from kenzan.syntax.arithmetic import ARITHMETIC
from kenzan.syntax.parser import Form, Grammar, Parser


def _in_turn(*tables: Mapping[str, Form]) -> dict[str, list[Form]]:
    """For each token, the forms that may read it. An earlier table is asked first."""
    return {key: [table[key] for table in tables if key in table] for each in tables for key in each}


FORMS = _in_turn(
    FUNCTIONALS,
    PROBABILITY_FORMS,
    MATRIX_SIGNS,
    TUPLES,
    EVALUATION,
    EXTREMES,
    TABLES,
    FUNCTION_FORMS,
    CALLS,
    ARITHMETIC,
)
GRAMMAR = Grammar(FORMS, {**CALCULUS, **INDEXED}, primed, dot_product)


def parser_for(scope: Scope, where: int) -> Reader:
    return Parser(scope, GRAMMAR, where=where)
