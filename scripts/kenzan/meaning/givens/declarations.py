"""Read declarations, constraints and definitions into the scope."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, PROBABILITY, SAMPLE_SPACE, Declaration
from kenzan.core.template import shown, slots
from kenzan.core.tree import BINDERS, INTEGERS, REALS, Node, apply, bind, conjuncts, joined, names, var
from kenzan.core.verdict import Ground, Need
from kenzan.core.vocabulary import FUNCTIONS, LETTERS
from kenzan.meaning.chance.laws import is_about_chance, read_chance
from kenzan.meaning.chance.measures import normalised
from kenzan.meaning.chance.writing import PROBABILITIES
from kenzan.meaning.givens import matrix_givens
from kenzan.meaning.givens.definitions import define
from kenzan.meaning.letters.calls import CONSTANTS
from kenzan.meaning.letters.dependence import IN_A_FONT, of_unknown_size, refuse_held
from kenzan.meaning.letters.names import family_of, key_of, may_be_operator
from kenzan.meaning.letters.ranges import index_places, natural_domain
from kenzan.meaning.linear.shapes import Shapes
from kenzan.meaning.scope import Given, Reader, Scope
from kenzan.meaning.statements import as_range, clauses, membership, read_set, read_statement, sides
from kenzan.meaning.trees import arguments_in, parts_of
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import names_in, whole_name
from kenzan.syntax.tokens import Tokens, spell, split, texts

VARIABLES = {*"tuvwxyz", OUTCOME.name}  # letters that no reader takes for one particular point
POINT = re.compile(r"\^|_\{(?![a-z]\}$)|\\(hat|bar|tilde)\b")  # `x^*`, `x_0`, `\hat{x}`


def _subjects(parser: Reader, tokens: Tokens, *, sized: bool = False) -> list[tuple[str, int]] | None:
    """The names in `a, x_i`, each with its number of indices. One member, `x_1` or `x_{n-1}`, is mostly none."""
    scope, found = parser.scope, []
    for name in (whole_name(piece, scope.usage.iterated) for piece in split(tokens, ",")):
        if name is None:
            return None
        scope.release(name.text())
        text, indices = family_of(name, scope)
        if sized and text not in scope.families and not scope.knows(text):
            text, indices = name.text(), []  # the N of `\mathbf{C}_N` may be its size, so it is part of the name
        if sized or all(map(whole_name, indices)):
            scope.release(text)
            found.append((text, len(indices)))
    return None if any(text in scope.definitions for text, _ in found) else found


def _declare(scope: Scope, entry: Declaration, offset: int) -> None:
    old = scope.declarations.get(entry.name, Declaration(entry.name, domain=entry.domain))
    kinds = {old.values, entry.values} - {REALS}
    if old.domain != entry.domain or len({(kind.op, kind.args, kind.op == Op.SET and kind.name) for kind in kinds}) > 1:
        raise Fault(offset, "givens.conflict", name=shown(entry.name))
    values = max(kinds, key=lambda kind: kind.name, default=REALS)
    scope.declarations[entry.name] = replace(entry, values=values, law=entry.law or old.law)


def _kind(values: Node) -> Node:
    if values.op in (Op.SET, Op.MATRICES):
        return values
    return INTEGERS if apply(Op.MEMBER, OUTCOME, INTEGERS) in conjuncts(membership(OUTCOME, values)) else REALS


def _domain(parser: Reader, tokens: Tokens) -> Node:
    if (domain := as_range(read_set(parser, tokens))).op == Op.VALUES:
        raise Fault(parser.within(tokens).where, "givens.listed-domain", text=spell(tokens))
    return domain


def declare(parser: Reader, tokens: Tokens) -> None:
    """The first pass over a given: which kind of thing each name is, so that the order of the lines is free."""
    scope = parser.scope
    if ":=" in texts(tokens) or is_about_chance(tokens) or matrix_givens.declare(parser, tokens):
        return
    if len(parts := split(tokens, ":")) == 2 and len(arrow := split(parts[1], r"\to")) == 2:
        domain = tuple(_domain(parser, factor) for factor in split(arrow[0], r"\times"))
        for text, count in _subjects(parser, parts[0]) or ():
            kind = _kind(read_set(parser, arrow[1]))
            _declare(scope, Declaration(text, kind, (REALS,) * count + domain), tokens[0].offset)
        return
    for clause in clauses(tokens):
        _declare_subjects(parser, clause)


def _declare_subjects(parser: Reader, clause: Tokens) -> None:
    scope, (operands, relations) = parser.scope, sides(clause)
    subjects = [subject for operand in operands for subject in _subjects(parser, operand) or ()]
    for (lesser, greater), sign in zip(pairwise(operands), relations, strict=True):
        if sign.text in ("<", r"\le") and whole_name(greater):
            scope.usage.chosen.update(name.text() for name in map(whole_name, split(lesser, ",")) if name)
    if texts(relations) == [r"\in"]:
        kind = _kind(read_set(parser, operands[1]))
        subjects = _subjects(parser, operands[0], sized=kind.op == Op.MATRICES) or []
        for text, count in subjects:
            _declare(scope, Declaration(text, kind, (REALS,) * count), clause[0].offset)
    if {"<", ">", r"\le", r"\ge"}.intersection(texts(relations)):  # only numbers are ordered
        for text, count in (subject for subject in subjects if IN_A_FONT.match(subject[0])):
            scope.declare(text, count=count)
    # In `U^T U = I` the letter is the identity, not a variable that is being introduced.
    built_in = {"I"} if "=" in texts(relations) else set()
    if spell(operands[-1]) != "1":  # `0 < \pi < 1` is a weight
        built_in |= CONSTANTS.keys()
    scope.declared.update(text for text, count in subjects if not count and text not in built_in)


def constrain(parser: Reader, tokens: Tokens, text: str, conditions: Sequence[Tokens] = ()) -> None:
    """The second pass, in order: definitions, and everything that restricts the values."""
    operands, relations = sides(tokens)
    signs = texts(relations)
    if signs == [":="]:
        define(parser, operands[0], operands[1], conditions)
        return
    before = dict(parser.scope.declarations)
    _declare_applied(parser.scope, operands[0])
    if signs[:1] == [r"\to"] and len(parts := split(operands[0], ":")) == 2:
        found = _function_range(parser, parts[0], operands[-1])
    elif (stated := read_chance(parser, tokens)) is not None:
        found = stated
    else:
        found = [part for clause in clauses(tokens) for part in _constraints(parser, clause)]
    whole = Node(Op.AND, found)
    refuse_held(whole, parser.scope, tokens[0])
    unsized = of_unknown_size(whole, parser.scope)
    for call in (call for call in parts_of(whole, Op.CALL) if call.name not in unsized):
        parser.scope.declare(call.name, count=len(call.args))
    shapes = Shapes(parser.scope.declarations, tokens[0].offset)
    origin = parser.scope.origin(Ground.GIVEN, tokens[0].offset, text)
    _introduce(parser.scope, tokens, found, origin)
    if origin and {r"\sim", r"\succ"}.intersection(signs):
        changed = (name for name, entry in parser.scope.declarations.items() if entry != before.get(name))
        parser.scope.properties |= dict.fromkeys(changed, origin)
    parser.scope.givens += [Given(shapes.settle(statement), text, origin, statement) for statement in found]


def _declare_applied(scope: Scope, subject: Tokens) -> None:
    """The given `f(x) > 0` brings in a function."""
    name = whole_name(subject[:-1])
    if not (name and subject[-1].text == "( )" and whole_name(subject[-1].inside)):
        return
    key = key_of(name, scope)
    is_probability = scope.joints.has(name.base) or name.base in PROBABILITIES
    is_special = (key, 1) in LETTERS or key in FUNCTIONS or is_probability or may_be_operator(name)
    if not (scope.knows(key) or key in scope.numbers or is_special):
        scope.declare(key, count=slots(key) + 1)


def _introduce(scope: Scope, tokens: Tokens, statements: list[Node], origin: Need | None) -> None:
    """Credit the line with the names that it declares or confines, and with its sets."""
    sets = {part.name for entry in scope.declarations.values() for part in (entry.values, *entry.domain)}
    spoken = frozenset[str]().union(*map(names, statements))
    for name in names_in(tokens):
        key = key_of(name, scope)
        if key not in scope.definitions and (scope.knows(key) or key in spoken or key in sets):
            scope.introduce(key, name.text(), origin)


def _constraints(parser: Reader, clause: Tokens) -> list[Node]:
    scope = parser.scope
    if (own := matrix_givens.constrain(parser, clause)) is not None:
        return [for_all(scope, statement, parser.bound) for statement in own]
    if not any(map(is_relation, clause)):
        raise Fault(clause[0], "givens.no-relation")
    found = []
    for statement in conjuncts(read_statement(parser, clause)):
        if statement.op != Op.MEMBER or statement.args[1].op != Op.MATRICES:
            found.append(for_all(scope, statement, parser.bound))
        else:
            found += matrix_givens.sizes(scope, statement.args[1].args)
    return found


def for_all(scope: Scope, statement: Node, fixed: frozenset[str] = frozenset()) -> Node:
    """`p_i > 0` holds for every index, and `f(x) > 0` for every x that the givens do not otherwise speak of.

    A marked letter, such as `x^*` or `x_0`, is one point.
    """
    scripts = {index.name for index, _, _ in index_places(scope, statement) if index.op == Op.VAR} & statement.free
    points = [slope.domain.free for slope in parts_of(statement, Op.DIFF) if slope.body.has(Op.CALL)]
    arguments = arguments_in(statement).union(*points)
    letters = {name for name in arguments & statement.free - scope.declared if _is_generic(name, arguments)}
    letters -= {name for name in letters - scripts - VARIABLES if _is_one_value(statement, name)}
    if len(scripts) == 1 and not _picks_a_member(scope, statement, min(scripts)):
        letters |= {name for name in scripts if _is_generic(name, set())}
    sizes = {letter for entry in scope.declarations for size in scope.shape(entry) for letter in size.free}
    for name in sorted(letters - fixed - (sizes - scope.indices)):
        guards = [given.statement for given in scope.givens if given.statement.free == {name}]
        domain = SAMPLE_SPACE if name == OUTCOME.name else natural_domain(scope, name, statement) or REALS
        if scope.shape(name):
            domain = scope.declarations[name].values
        statement = bind(Op.ALL, name, statement, domain, joined(Op.AND, guards))
    return statement


def _is_generic(name: str, arguments: Collection[str]) -> bool:
    """`x_1` is a point too, except beside `x_2`."""
    numbered = {other for other in arguments if re.fullmatch(re.escape(name.split("_")[0]) + r"_\{[1-9]\}", other)}
    return name == OUTCOME.name or not POINT.search(name) or (name in numbered and len(numbered) > 1)


def _picks_a_member(scope: Scope, statement: Node, index: str) -> bool:
    """Whether a given speaks of the one member whose index the page has declared, and not of all.

    It does for a k that is chosen from a range, and for the last of the `x_n`, `x_N`.
    """
    if index not in scope.declared:
        return False
    families = {slot for _, slot, _ in index_places(scope, statement)}
    is_last = index not in scope.indices and any(families & scope.usage.slots.get(i, set()) for i in scope.indices)
    return is_last or index in scope.usage.chosen or _is_one_value(statement, index)


def _is_one_value(statement: Node, letter: str) -> bool:
    """For every a, `f(a) = 0` would make the whole function one value, which no one states that way."""
    if statement.op != Op.REL or statement.name != "=" or statement.has(*BINDERS):
        return False
    return sum(var(letter) in part.args for part in statement.parts) == 1


def _function_range(parser: Reader, head: Tokens, values: Tokens) -> list[Node]:
    subjects = _subjects(parser, head)
    if not subjects or not all(text in parser.scope.declarations for text, _ in subjects):
        raise Fault(parser.where, "givens.function")
    found = []
    for text, _ in subjects:
        entry, codomain = parser.scope.declarations[text], read_set(parser, values)
        letters = [f"u_{{{position}}}" for position in range(len(entry.domain))]
        parts = conjuncts(membership(Node(Op.CALL, map(var, letters), text), codomain))
        for statement in (part for part in parts if part.op != Op.MEMBER):
            for letter, domain in zip(letters, entry.domain, strict=True):
                statement = bind(Op.ALL, letter, statement, domain)
            found.append(statement)
        if SAMPLE_SPACE in entry.domain:
            found += normalised(parser.scope, bind(Op.INT, OUTCOME.name, PROBABILITY, SAMPLE_SPACE))
        found += matrix_givens.sizes(parser.scope, codomain.args) if codomain.op == Op.MATRICES else []
    return found
