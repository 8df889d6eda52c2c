"""Divergence, entropy and mutual information."""

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.tree import Node, apply, num, var
from kenzan.meaning.chance.densities import is_own
from kenzan.meaning.chance.distributions import word_of
from kenzan.meaning.chance.measures import ANY_POINT, Measure, letter_for, of_variables, read_measure
from kenzan.meaning.chance.writing import read_arguments
from kenzan.meaning.joints import Density, Variable
from kenzan.meaning.letters.calls import BRACKETS
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, spell, split

IN_BITS = apply(Op.LOG, num(2))


def divergence(parser: Reader) -> Node | None:
    """KL(q || p), also written D_KL."""
    token, is_scripted = parser.token, parser.peek(1).text == "_" and bool(parser.peek(1).parts)
    subscript = "".join(map(word_of, parser.peek(1).inside)) if is_scripted else ""
    bracket = parser.peek(1 + is_scripted)
    if (word_of(token), subscript) not in (("KL", ""), ("D", "KL")) or bracket.text not in BRACKETS:
        return None
    pieces = [piece for piece in split(bracket.inside, r"\mid") if piece]
    own = read_name(parser.tokens, parser.at)[0].text()
    if is_own(parser.scope, own) or len(pieces) != 2:
        return None
    parser.at += 2 + is_scripted
    if (first := read_measure(parser, pieces[0])) is None:
        raise Fault(token, "chance.not-a-density", text=spell(pieces[0]))
    return first.mean(apply(Op.LOG, first.density / _compared(parser, pieces[1], first)))


def _compared(parser: Reader, tokens: Tokens, first: Measure) -> Node:
    """The second density, at the first one's variables. A bare p must be written in one way only on its page."""
    second = read_measure(parser, tokens)
    if second and set(second.letters) == set(first.letters):
        return second.density
    is_function = whole_name(tokens) and not parser.scope.joints.has(spell(tokens))
    if second and len(second.letters) == len(first.letters) == 1 and (is_function or second.letters == [ANY_POINT]):
        return second.at(first.letters[0]).density
    value = None if whole_name(tokens) else parser.read(tokens, *first.letters)
    if value is None or not value.free >= set(first.letters):
        raise Fault(tokens[0], "chance.not-a-density", text=spell(tokens))
    return value


def information(parser: Reader) -> Node | None:
    """H[y | x] and I[x, y] of the variables of a joint distribution, unless the page has its own meaning for them."""
    token, bracket, scope = parser.token, parser.peek(1), parser.scope
    word = word_of(token)
    if word not in ("H", "I") or bracket.text not in ("( )", "[ ]") or _is_defined(scope, token, bracket):
        return None
    heads, *after = (_variables(scope, side) for side in split(bracket.inside, r"\mid"))
    conditions = after[0] if after else []
    if not heads or conditions is None or len(after) > 1 or (word == "I" and len(heads) != 2):
        return None
    if (letter := letter_for(scope, [*heads, *conditions], token, usual="p")) is None:
        return None
    parser.at += 2

    def density(variables: list[Variable], given: list[Variable]) -> Measure:
        values = [{each: var(each.text) for each in side} for side in (variables, given)]
        return of_variables(parser, Density(letter, *values))

    whole, inside = density([*heads, *conditions], []), density(heads, conditions).density
    if word == "H":
        return -whole.mean(apply(Op.LOG, inside))
    first, second = (density([variable], conditions).density for variable in heads)
    return whole.mean(apply(Op.LOG, inside / (first * second)))


def _is_defined(scope: Scope, token: Token, bracket: Token) -> bool:
    """After `H[x] := ...`, H[y] is the usual one too, unless that definition counts in bits."""
    phrases = [meaning.body for name, meaning in scope.definitions.items() if name.startswith(token.text + "[")]
    is_taken = is_own(scope, token.text)
    return is_taken or spell([token, bracket]) in scope.definitions or any(IN_BITS in body.parts for body in phrases)


def _variables(scope: Scope, tokens: Tokens) -> list[Variable] | None:
    arguments = [argument for piece in split(tokens, ";") for argument in read_arguments(piece)]
    if not all(argument.is_plain and not argument.is_assigned for argument in arguments):
        return None
    known = {variable.stem for usage in scope.joints.usages.values() for variable in usage.heads}
    return [Variable(each.root if each.root in known else each.root.lower()) for each in arguments]
