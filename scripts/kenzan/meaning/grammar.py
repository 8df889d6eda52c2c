"""The whole notation, as the parser's two tables."""

from kenzan.meaning.calculus import CALCULUS, EVALUATION
from kenzan.meaning.calls import CALLS
from kenzan.meaning.operators import EXTREMES, INDEXED
from kenzan.meaning.probability import PROBABILITY_FORMS
from kenzan.meaning.scope import Reader, Scope
from kenzan.meaning.statements import TABLES
from kenzan.syntax.parser import ARITHMETIC, Form

FORMS: dict[str, Form] = {**ARITHMETIC, **CALLS, **TABLES, **EXTREMES, **EVALUATION, **PROBABILITY_FORMS}
OPERATORS = {**INDEXED, **CALCULUS}


def parser_for(scope: Scope, where: int) -> Reader:
    return Reader(scope, FORMS, OPERATORS, where=where)
