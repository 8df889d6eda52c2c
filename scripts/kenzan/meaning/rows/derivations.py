"""Read the links of one statement as steps, each with what the links before it have shown."""

from functools import partial
from itertools import takewhile

from kenzan.core.diagnostic import Fault, message
from kenzan.core.op import Op
from kenzan.core.problem import Fact
from kenzan.core.tree import CONVERSE, TRUE, ZERO, Node, apply, conjuncts, names, rel
from kenzan.meaning.givens.conditions import quantified
from kenzan.meaning.givens.definitions import define
from kenzan.meaning.rows.arrows import ASSUMABLE, Link, Statement, is_plain
from kenzan.meaning.rows.claims import Unevaluable
from kenzan.meaning.rows.extremisers import is_extremiser, read_extremiser
from kenzan.meaning.rows.links import LinkReader
from kenzan.meaning.rows.newcomers import new_name
from kenzan.meaning.rows.placing import Placer
from kenzan.meaning.rows.steps import Assumption, Claim, Step, pose_claim
from kenzan.meaning.scope import Given
from kenzan.syntax.changes import changes
from kenzan.syntax.names import whole_name
from kenzan.syntax.spelling import ORDERINGS
from kenzan.syntax.tokens import Tokens, spell


class Derivation:
    def __init__(self, placer: Placer, statement: Statement) -> None:
        self.placer, self.statement, self.scope = placer, statement, placer.scope
        self.reader = LinkReader(placer.parser, statement.links[0].left)
        self.run: list[Step] = []  # the latest steps whose relations compose

    def step(self, link: Link) -> Step:
        step, row = self.placer.step(link), self.placer.chain.row_of(link.sign)
        with self.placer.reading_of(step, link.tokens):
            if step.unchecked:
                raise Unevaluable
            if link.sign.text in (":=", "=:"):
                self._define(step, link)
            else:
                self._claim(step, self._with_extremisers(link))
        if step.result is None:
            self.run = []
        if len(self.statement.links) == 1 and {spell(link.tokens), row.spelled} & self.placer.reading.stated:
            step.restates, step.fault = True, None
        return step

    def _define(self, step: Step, link: Link) -> None:
        head, body = (link.left, link.right) if link.sign.text == ":=" else (link.right, link.left)
        if not (head and body):
            raise Fault(link.sign, "rows.half-a-definition", sign=link.sign.text)
        if link.sign.text == ":=" and head is not self.statement.links[0].left:
            raise Fault(link.sign, "rows.late-definition")
        if doubt := self.placer.doubt(link.tokens):
            raise Fault(link.sign, doubt)
        conditions = [clause.tokens for clause in self.placer.clauses(link.tokens) if clause.tokens]
        if is_extremiser(body):
            read_extremiser(self.placer.parser, body)
            equations = takewhile(lambda each: each.sign.text == "=", self.statement.links[1:])
            body = [body, *(each.right for each in equations)][-1]
        if is_extremiser(body):
            self._name_extremiser(step, head, body)
            return
        value, parameters = define(self.placer.parser, head, body, conditions)
        self.placer.parser.bound = frozenset(parameters)
        self.reader.values[tuple(head)] = self.reader.values[tuple(body)] = value
        step.defines, step.value = value.name, value

    def _name_extremiser(self, step: Step, head: Tokens, body: Tokens) -> None:
        """It has no formula to unfold, so it can only be a whole side."""
        name = whole_name(head)
        if name is None or name.text() in self.placer.reading.names_in_use() or self.scope.knows(name.text()):
            raise Fault(head[0], "claims.extremiser-name")
        step.defines = name.text()
        self.placer.reading.extremisers[spell(head)] = body
        self.scope.unusable[step.defines] = message("claims.extremiser-in-formula", name=step.defines)

    def _with_extremisers(self, link: Link) -> Link:
        left, right = (self.placer.reading.extremisers.get(spell(side), side) for side in (link.left, link.right))
        return Link(left, link.sign, right)

    def _claim(self, step: Step, link: Link) -> None:
        if any(token.text in (r"\exists", r"\forall") for token in link.tokens):
            raise Unevaluable
        if step.is_hypothesis and is_plain(link.tokens, ASSUMABLE) and not is_plain(link.tokens):
            self.placer.suppose(step, link.tokens)
            return
        approach, conditions = self.placer.conditions(link.tokens)
        opens = link.sign is self.statement.links[0].sign
        in_use = self.placer.reading.names_in_use()
        claim = self.reader.claim(link, approach, partial(self.placer.under, conditions))
        if opens and not step.is_hypothesis and not claim.varied:
            step.new_name = new_name(self.scope, claim.statement, in_use)
        self.placer.pose(step, claim, link)
        step.find_changes = partial(
            changes, [*self.placer.parser.parts], link.left, link.right, self.placer.source.text
        )
        step.readings = self.reader.readings(link, self.placer.typed)
        composes = claim.statement.op == Op.REL and claim.statement.args == self.reader.read_sides(link)
        step.value = claim.statement.args[1] if composes else None
        step.restates = opens and _restates(step)
        self._conclude(step, composes=composes and link.sign.text in ORDERINGS - {r"\ne"} and not step.mistake)
        if step.is_hypothesis and is_plain(link.tokens):
            self.placer.suppose(step, link.tokens)
        elif step.is_hypothesis:
            self._suppose_claim(step, claim, self.placer.typed(link.tokens))

    def _suppose_claim(self, step: Step, claim: Claim, text: str) -> None:
        """A hypothesis about two values of a variable holds for any two."""
        guards = [given.statement for given in claim.under.givens]
        letters = claim.statement.free.intersection(claim.varied)
        if len(letters) < len(claim.varied) or any(map(self.scope.shape, letters)):
            raise Fault(step.offset, "claims.hypothesis-of-vectors")
        step.assumption = Assumption((Given(quantified(self.scope, claim.statement, letters, guards), text),))
        self.placer.witness(step, [], step.assumption)

    def _conclude(self, step: Step, *, composes: bool) -> None:
        """Record what the chain has shown so far."""
        assert step.problem and step.claim
        signs = {link.relation for link in (*self.run, step)}
        if not composes or (signs & {"<", r"\le"} and signs & {">", r"\ge"}):
            self.run = []
        step.links = [*self.run, step]
        self.run = step.links if composes else []
        problem, whole = step.problem, step.claim.statement
        claims = [link.claim for link in step.links if link.claim]
        if len(claims) > 1:
            sign = next((sign for sign in ("<", ">", r"\le", r"\ge") if sign in signs), "=")
            whole = rel(claims[0].statement.body, sign, claims[-1].statement.args[1])
            # The middle sides stay in sight, so that the result keeps every given that they needed.
            statement = apply(Op.AND, whole, *(claim.statement for claim in claims))
            under = sum((claim.under for claim in claims), Assumption())
            posed, _ = pose_claim(self.scope, Claim(statement, under), step.offset)
            problem = posed.asking(posed.claim.body)
        if composes and not any(claim.under.givens for claim in claims):
            text = f"{step.links[0].left} {whole.name} {step.right}"
            step.lemma = Assumption((Given(whole, text),))
        step.head = problem.claim.body if problem.claim.args else ZERO
        step.result = Fact(problem.claim, problem.givens, problem.declarations)


def _restates(step: Step) -> bool:
    assert step.problem and step.claim
    claim = step.problem.claim
    own = {part for given in step.claim.under.givens for part in conjuncts(given.statement)}
    stated = {_for_one(given) for given in step.problem.givens if given not in own}
    turned = rel(claim.args[1], CONVERSE[claim.name], claim.body) if claim.op == Op.REL else claim
    return bool(names(claim)) and (turned in stated or all(part in stated for part in conjuncts(claim)))


def _for_one(given: Node) -> Node:
    is_unrestricted = given.op == Op.ALL and given.domain.op != Op.RANGE and given.condition == TRUE
    return _for_one(given.body) if is_unrestricted else given
