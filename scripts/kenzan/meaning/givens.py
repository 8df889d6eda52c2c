"""Read declarations, constraints and definitions into the scope."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import OUTCOME, PROBABILITY, SAMPLE_SPACE, Declaration
from kenzan.core.tree import INTEGERS, REALS, TRUE, Node, apply, bind, conjuncts, joined, rel, var
from kenzan.core.verdict import Ground
from kenzan.core.vocabulary import FUNCTIONS
from kenzan.meaning.calls import CONSTANTS, note_bar
from kenzan.meaning.names import as_indexed
from kenzan.meaning.operators import natural_domain
from kenzan.meaning.scope import Definition, Given, Reader, Scope
from kenzan.meaning.shapes import Shape, Shapes
from kenzan.meaning.statements import clauses, membership, read_set, read_statement, sides
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Name, index_lists, is_name, read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, spell, split


def read_head(parser: Reader, tokens: Tokens) -> tuple[Name, list[str], str]:
    """The left side of `:=`: its name, its parameters, and a phrase such as `[x]` that is part of the name."""
    if tokens and is_name(tokens[0]):
        name, end = read_name(tokens, 0)
        rest = [*name.rest, *tokens[end:]]
        if [token.text for token in rest] in ([], ["[ ]"]):
            return name, [], spell(rest)
        if [token.text for token in rest] == ["( )"]:
            parameters = [whole_name(piece) for piece in split(rest[0].inside, ",", ";", r"\mid")]
            texts = [parameter.text() for parameter in parameters if parameter]
            if len(set(texts)) == len(parameters):
                return name, texts, ""
    cause = "`:=` の左辺には、新しい名前か、`f(x, y)` のように別々の文字を引数にした関数を書きます。"
    raise Fault(parser.within(tokens).where, cause + "等式を主張するなら `=` を使ってください。")


def define(parser: Reader, head: Tokens, body: Tokens, conditions: Sequence[Tokens] = ()) -> tuple[Node, list[str]]:
    """Add a definition. Returns its value, and the parameters that stay local for the rest of the chain."""
    scope = parser.scope
    name, parameters, phrase = read_head(parser, head)
    letters = [spell(index) for index in index_lists(name.subscript)[0]] if name.subscript else []
    if len(set(letters)) < len(letters) or not all(scope.is_index(x) or x in scope.declared for x in letters):
        letters = []
    seen = set(scope.seen)
    try:
        value = parser.read(body, *letters, *parameters)
    except Fault:
        if not scope.knows(text := name.template(len(letters)) if letters else name.text()):
            scope.unusable[text] = (
                f"`{name.text()}` の定義を読めないため、この式も読めません。先に定義を直してください。"
            )
        raise
    if not all(scope.is_index(letter) or letter in value.free for letter in letters):
        letters = []
    text = (name.template(len(letters)) if letters else name.text()) + phrase
    scope.release(text)
    built_in = text in (*CONSTANTS, *FUNCTIONS, r"\Gamma")
    if text in scope.seen or scope.knows(text) or built_in or (name.text() in seen and letters):
        raise _not_fresh(head[0], name.text() + phrase, recursive=text in scope.seen - seen)
    if parameters:
        note_bar(scope, name, text, head[-1])
    if guards := [read_statement(parser.within(each, *letters, *parameters), each) for each in conditions]:
        value = apply(Op.CASES, value, joined(Op.AND, guards))
    scope.definitions[text] = Definition(
        (*letters, *parameters), value, () if letters or parameters else _shape(scope, value)
    )
    return Node(Op.NAMED, (value,), text), parameters


def _not_fresh(token: Token, name: str, *, recursive: bool) -> Fault:
    cause = "定義の右辺で自分自身を使っています" if recursive else "すでに使われている名前です"
    remedy = "別の名前にするか、等式を主張するなら `=` を使ってください。"
    return Fault(token.offset, f"`{name}` は{cause}。`:=` は新しい名前にだけ使えます。{remedy}")


def _shape(scope: Scope, value: Node) -> Shape:
    with suppress(Fault):  # told where the definition is used
        return Shapes(scope.all_declarations(), 0).of(value, frozenset())[1]
    return ()


def _subjects(parser: Reader, tokens: Tokens) -> list[tuple[str, int]] | None:
    """The names in `a, x_i`, each with its number of indices."""
    found = []
    for name in map(whole_name, split(tokens, ",")):
        if name is None:
            return None
        parser.scope.release(name.text())
        text, indices = as_indexed(name, parser.scope) or (name.text(), [])
        if any(not whole_name(index) for index in indices):
            return None
        parser.scope.release(text)
        found.append((text, len(indices)))
    return None if any(text in parser.scope.definitions for text, _ in found) else found


def _declare(scope: Scope, entry: Declaration, offset: int) -> None:
    old = scope.declarations.get(entry.name, Declaration(entry.name, domain=entry.domain))
    kinds = {old.values, entry.values} - {REALS}
    if old.domain != entry.domain or len({(kind.op, kind.args, kind.op == Op.SET and kind.name) for kind in kinds}) > 1:
        raise Fault(
            offset, f"`{entry.name.replace('#', 'i')}` の宣言が前のものと食い違います。1 つにまとめてください。"
        )
    values = max(kinds, key=lambda kind: kind.name, default=REALS)
    scope.declarations[entry.name] = replace(entry, values=values, law=entry.law or old.law)


def _kind(values: Node) -> Node:
    if values.op in (Op.SET, Op.MATRICES):
        return values
    return INTEGERS if apply(Op.MEMBER, OUTCOME, INTEGERS) in conjuncts(membership(OUTCOME, values)) else REALS


def declare(parser: Reader, tokens: Tokens) -> None:
    """The first pass over a given: which kind of thing each name is, so that the order of the lines is free."""
    scope = parser.scope
    if any(token.text in (":=", r"\sim") for token in tokens):
        return
    if len(parts := split(tokens, ":")) == 2 and len(arrow := split(parts[1], r"\to")) == 2:
        domain = tuple(read_set(parser, factor) for factor in split(arrow[0], r"\times"))
        for text, count in _subjects(parser, parts[0]) or ():
            kind = _kind(read_set(parser, arrow[1]))
            _declare(scope, Declaration(text, kind, (REALS,) * count + domain), tokens[0].offset)
        return
    for clause in clauses(tokens):
        operands, relations = sides(clause)
        subjects = [subject for operand in operands for subject in _subjects(parser, operand) or ()]
        if [token.text for token in relations] == [r"\in"]:
            subjects, kind = _subjects(parser, operands[0]) or [], _kind(read_set(parser, operands[1]))
            for text, count in subjects:
                _declare(scope, Declaration(text, kind, (REALS,) * count), clause[0].offset)
        # In `U^T U = I` the letter is the identity, not a variable that is being introduced.
        built_in = (*CONSTANTS, *["I"] * any(token.text == "=" for token in relations))
        scope.declared.update(text for text, count in subjects if not count and text not in built_in)


def constrain(parser: Reader, tokens: Tokens, text: str, conditions: Sequence[Tokens] = ()) -> None:
    """The second pass, in order: definitions, and everything that restricts the values."""
    operands, relations = sides(tokens)
    signs = [token.text for token in relations]
    if signs == [":="]:
        define(parser, operands[0], operands[1], conditions)
        return
    if signs[:1] == [r"\to"] and len(parts := split(operands[0], ":")) == 2:
        found = _function_range(parser, parts[0], operands[-1])
    elif signs == [r"\sim"]:
        found = _law(parser, relations[0], *operands)
    else:
        found = [part for clause in clauses(tokens) for part in _constraints(parser, clause)]
    for call in (node for statement in found for node in statement.parts if node.op == Op.CALL):
        parser.scope.declarations.setdefault(call.name, Declaration(call.name, domain=(REALS,) * len(call.args)))
    shapes = Shapes(parser.scope.declarations, tokens[0].offset)
    origin = parser.scope.origin(Ground.GIVEN, tokens[0].offset, text)
    parser.scope.givens += [Given(shapes.settle(statement), text, origin, statement) for statement in found]


def _constraints(parser: Reader, clause: Tokens) -> list[Node]:
    scope = parser.scope
    operands, relations = sides(clause)
    if [token.text for token in relations] == [r"\succ"] and spell(operands[1]) in ("0", "O"):
        return [
            part
            for subject in _subjects(parser, operands[0]) or [("", 0)]
            for part in _definite(scope, *subject, clause[0])
        ]
    if not any(map(is_relation, clause)):
        raise Fault(clause[0].offset, r"前提に関係がありません。`a > 0` や `n \in \mathbb{N}` のように書いてください。")
    found = []
    for statement in conjuncts(read_statement(parser, clause)):
        if statement.op != Op.MEMBER or statement.args[1].op != Op.MATRICES:
            found.append(for_all(scope, statement, parser.bound))
        else:
            found += _sizes(scope, statement.args[1])
    return found


def _sizes(scope: Scope, matrices: Node) -> list[Node]:
    sizes = [size for size in matrices.args if size.op == Op.VAR]
    for size in sizes:
        scope.declarations.setdefault(size.name, Declaration(size.name, INTEGERS))
        scope.declared.add(size.name)
    return [rel(size, r"\ge", 1) for size in sizes]


def _definite(scope: Scope, name: str, count: int, token: Token) -> list[Node]:
    if not name:
        raise Fault(token.offset, r"`\succ 0` の左辺には行列の名前を書きます。式には、別の名前を付けてください。")
    sizes = {size for entry in scope.declarations for size in scope.shape(entry)} - {Node(Op.NUM, name="1")}
    shape = scope.shape(name) or (sizes.pop() if len(sizes) == 1 else var(r"d_{*}"),) * 2
    if shape[0] != shape[1]:
        raise Fault(token.offset, f"`{name}` は正方行列ではないので、正定値になれません。大きさを確かめてください。")
    _declare(scope, Declaration(name, Node(Op.MATRICES, shape, "definite"), (REALS,) * count), token.offset)
    return _sizes(scope, apply(Op.MATRICES, *shape))


def for_all(scope: Scope, statement: Node, fixed: frozenset[str] = frozenset()) -> Node:
    """`p_i > 0` holds for every index, and `f(x) > 0` for every x that the givens do not otherwise speak of."""
    calls = [node for node in statement.parts if node.op == Op.CALL]
    indices = {
        arg.name for call in calls for arg in call.args[: call.name.count("#")] if arg.op == Op.VAR
    } & statement.free
    arguments = {name for call in calls for arg in call.args for name in arg.free} & statement.free
    letters = (arguments - scope.declared) | (indices if len(indices) == 1 else set())
    for name in sorted(letters - fixed):
        guards = [given.statement for given in scope.givens if given.statement.free == {name}]
        domain = SAMPLE_SPACE if name == OUTCOME.name else natural_domain(scope, name, statement) or REALS
        statement = bind(Op.ALL, name, statement, domain, joined(Op.AND, guards))
    return statement


def _function_range(parser: Reader, head: Tokens, values: Tokens) -> list[Node]:
    subjects = _subjects(parser, head)
    if subjects is None or not all(text in parser.scope.declarations for text, _ in subjects):
        raise Fault(parser.where, r"関数の宣言を読めません。`f : W \to \mathbb{R}` のように書いてください。")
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
            found += _density(parser.scope, bind(Op.INT, OUTCOME.name, PROBABILITY, SAMPLE_SPACE))
        found += _sizes(parser.scope, codomain) if codomain.op == Op.MATRICES else []
    return found


def _density(scope: Scope, law: Node) -> list[Node]:
    if law.body.op == Op.CALL:
        scope.declarations.setdefault(law.body.name, Declaration(law.body.name, domain=(law.domain,)))
    found = [bind(Op.ALL, law.name, rel(law.body, r"\ge", 0), law.domain), rel(law, "=", 1)]
    return [statement for statement in found if all(given.statement != statement for given in scope.givens)]


def _law(parser: Reader, sign: Token, subject: Tokens, density: Tokens) -> list[Node]:
    """`x_i ~ q`, where q is a function of x, or a family of densities such as `N(mu, s)` that takes x first."""
    scope, family = parser.scope, _subjects(parser, subject) or []
    if [count for _, count in family] != [1] or not (sign.parts and sign.inside[0].text == "iid") or not density:
        raise Fault(sign.offset, r"分布の前提は `x_i \overset{\text{iid}}{\sim} q` の形で書いてください。")
    text, letter = family[0][0], replace(subject[0], kind="name")
    old = scope.declarations.get(text, Declaration(text))
    name, end = read_name(density, 0)
    if not scope.knows(name.text()):
        if end < len(density):
            raise Fault(
                name.token.offset, f"密度 `{name.text()}` が定義されていません。この前に `:=` で定義してください。"
            )
        space = old.values if old.values.op == Op.SET else Node(Op.SET, name=rf"\mathcal{{X}}_{{{name.text()}}}")
        scope.declarations[name.text()] = Declaration(name.text(), domain=(space,))
    inside = density[-1].inside if density[-1].text == "( )" else ()
    if len(split(inside, ",", ";", r"\mid")) * bool(inside) < (scope.arity(name.text()) or 0):
        inside = (letter, *([replace(sign, text=",", parts=())] if inside else []), *inside)
    body = parser.read([*density[:end], Token("( )", sign.offset, sign.end, "bracket", (inside,))], letter.text)
    domain = natural_domain(scope, letter.text, body) or _support(scope, text)
    law = Shapes(scope.declarations, sign.offset).settle(bind(Op.INT, letter.text, body, domain))
    _declare(scope, Declaration(text, domain if domain.op == Op.SET else REALS, (REALS,), law), sign.offset)
    return _density(scope, law)


def _support(scope: Scope, family: str) -> Node:
    """The interval that earlier givens such as `x_i > 0` confine a family to."""
    ends = list(REALS.args)
    for given in scope.givens:
        bound = given.statement.body if given.statement.op == Op.ALL else TRUE
        if (
            bound.op == Op.REL
            and bound.name not in ("=", r"\ne")
            and given.statement.free == bound.free - {given.statement.name}
        ):
            for side, (subject, limit) in enumerate((bound.args, bound.args[::-1])):
                if subject.name == family and not limit.has(Op.CALL):
                    ends[(bound.name in ("<", r"\le")) ^ side] = limit
    return Node(Op.INTERVAL, ends, "()")
