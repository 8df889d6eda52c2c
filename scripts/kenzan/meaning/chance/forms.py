"""The notation of probability, as forms for the parser."""

from kenzan.core.tree import Node
from kenzan.meaning.chance.distributions import standard_density
from kenzan.meaning.chance.factors import joint_density
from kenzan.meaning.chance.information import divergence, information
from kenzan.meaning.chance.moments import angles, event, moment
from kenzan.meaning.scope import Reader
from kenzan.syntax.parser import Form


def _of_chance(parser: Reader) -> Node | None:
    if not parser.peek(1).parts:  # each form has a script or a bracket, and most letters have neither
        return None
    for form in (moment, event, standard_density, divergence, information, joint_density):
        if node := form(parser):
            return node
    return None


PROBABILITY_FORMS: dict[str, Form] = {"name": _of_chance, r"\Pr": _of_chance, r"\langle \rangle": angles}
