"""The whole notation, as the parser's two tables."""

from kenzan.read.calculus import CALCULUS, EVALUATION
from kenzan.read.calls import CALLS
from kenzan.read.operators import EXTREMES, INDEXED
from kenzan.read.parser import ARITHMETIC, Form, Parser
from kenzan.read.probability import PROBABILITY_FORMS
from kenzan.read.statements import TABLES
from kenzan.scope import Scope

FORMS: dict[str, Form] = {**ARITHMETIC, **CALLS, **TABLES, **EXTREMES, **EVALUATION, **PROBABILITY_FORMS}
OPERATORS = {**INDEXED, **CALCULUS}


def parser_for(scope: Scope, where: int) -> Parser:
    return Parser(scope, FORMS, OPERATORS, where=where)
