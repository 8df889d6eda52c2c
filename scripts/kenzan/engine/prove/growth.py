"""How a term behaves as a variable tends to infinity: limits and convergence both come down to its leading monomial."""

from contextlib import suppress
from dataclasses import dataclass

import sympy as sp

from kenzan.core.diagnostic import message
from kenzan.engine.prove import terms as t
from kenzan.engine.prove import words
from kenzan.engine.prove.algebra import Algebra
from kenzan.engine.prove.derivatives import SLOPES, derivative
from kenzan.engine.prove.moving_ends import limit_of_total
from kenzan.engine.prove.orders import Order, order_of, tending
from kenzan.engine.prove.terms import Expr, Stuck

VANISHES, STAYS, GROWS = -1, 0, 1
MOST_CANCELLATIONS = 5
TAYLOR_TERMS = 6
AT_INFINITY = {t.Atan: t.PI / 2, t.Erf: t.ONE}


def _logarithms(expr: Expr, x: Expr) -> list[Expr]:
    """Those that are not on the scale, each before those that it holds."""
    found = (log for log in t.parts(expr, t.Log) if x in t.free(log) and log.args[0] not in (x, t.Log(x)))
    return sorted(found, key=lambda log: -len(t.parts(log, t.Log)))


@dataclass(frozen=True)
class Growth:
    algebra: Algebra
    x: Expr
    cancellations: int = 0

    def order(self, part: Expr) -> Order:
        return order_of(self.algebra, part, self.x)

    def steep(self, order: Order) -> int:
        """Whether the exponential beats every power, upwards or downwards; 0 if there is none."""
        if order.exponent is t.ZERO:
            return 0
        scale, part = self.leading(order.exponent)
        if self.direction(self.algebra.normal(part / t.Log(self.x))) != GROWS:
            raise Stuck
        if not (sign := self.algebra.sign(scale)):
            raise Stuck(t.Pos(-scale))
        return sign

    def direction(self, part: Expr) -> int:
        order = self.order(part)
        found = self.steep(order)
        for rate in (order.power, order.logs, order.loglogs):
            if not found and not self.algebra.is_zero(rate) and not (found := self.algebra.sign(rate)):
                raise Stuck
        directions = {found, *order.sequences} - {STAYS}
        if len(directions) > 1 or (GROWS in directions and order.vague):
            raise Stuck
        return int(directions.pop()) if directions else STAYS

    def limit(self, expr: Expr) -> Expr:
        """A number or an infinity."""
        with suppress(Stuck):
            return self._termwise(expr)
        return self._limit_of(*self.leading(expr), t.ONE)

    def _termwise(self, expr: Expr) -> Expr:
        limits = [self._limit_of(*self.leading(part), scale) for part, scale in t.collect(expr, self.x).items()]
        if not t.INFINITIES.isdisjoint(limits):
            raise Stuck
        return self.algebra.normal(sp.Add(*limits))

    def _limit_of(self, scale: Expr, part: Expr, factor: Expr) -> Expr:
        direction, scale = self.direction(part), self.algebra.times(scale, factor)
        if direction == VANISHES or scale is t.ZERO:
            return t.ZERO
        if direction == STAYS and all(len(sequence.args) > 3 for sequence in t.parts(part, t.Tending)):
            return self.algebra.normal(scale * part.xreplace({each: each.args[3] for each in t.parts(part, t.Tending)}))
        if direction == GROWS and (sign := self.algebra.sign(scale)):
            return sign * t.OO
        raise Stuck

    def is_bounded(self, expr: Expr) -> bool:
        for pieces in (t.collect(expr, self.x), [expr]):
            with suppress(Stuck):
                if all(self.direction(self.leading(piece)[1]) != GROWS for piece in pieces):
                    return True
        return False

    def leading(self, expr: Expr) -> tuple[Expr, Expr]:
        """A constant and a pure monomial whose product, divided by the expression, tends to 1."""
        if self.x not in t.free(expr):
            return expr, t.ONE
        scale, powers = self.algebra.factored(expr)
        product = self.algebra.normal(
            scale * sp.Mul(*(self._equivalent(base) ** count for base, count in powers.items()))
        )
        groups = t.collect(product, self.x) or {t.ONE: t.ZERO}
        if len(groups) != 1:
            raise Stuck
        ((part, scale),) = groups.items()
        return scale, part

    def _like(self, expr: Expr) -> Expr:
        return sp.Mul(*self.leading(expr))

    def _equivalent(self, base: Expr) -> Expr:
        pure = isinstance(base, t.Tending) or base in (self.x, t.Log(self.x), t.Log(t.Log(self.x)))
        if pure or self.x not in t.free(base):
            return base
        if base.is_Add:
            return self._dominant(base)
        inner = base.args[0]
        match base.func:
            case t.Exp:
                return self._exponential(inner)
            case t.Log:
                return self._logarithm(inner)
            case t.Abs:
                return self._magnitude(inner)
            case t.Power if self.x not in t.free(inner):
                # |z| is at most (1 + z^2)/2, which is below 1 exactly if |z| is.
                above = self.algebra.normal(base.args[1] * t.Log((1 + inner**2) / 2))
                if self.algebra.holds(t.NonNeg(base.args[1])):
                    return tending("bounded", base, self.x) * self._exponential(above)
            case t.Power if self._ends_positive(inner):
                return self._exponential(self.algebra.normal(base.args[1] * t.Log(inner)))
            case t.Int | t.Sum if self.x not in t.free(inner) | t.free(base.args[1]):
                ends = [end if end in t.INFINITIES else self.limit(end) for end in base.domain.args[:2]]
                return self._converging(base, limit_of_total(self.algebra, base, ends))
            case t.Det:
                return self._determinant(base)
            case head if head in SLOPES and head is not t.Floor:
                return self._of_function(base)
        raise Stuck

    def _determinant(self, base: Expr) -> Expr:
        """The largest coefficient comes out, and the determinant is continuous in what is left."""
        scales, normal = words.by_word(base.args[0]), self.algebra.normal
        if self.x in t.free(sp.Tuple(*base.args[1:], *(sp.Mul(*word) for word in scales))):
            raise Stuck
        for largest in dict.fromkeys(self.leading(scale)[1] for scale in scales.values()):
            limits = {word: self.limit(normal(scale / largest)) for word, scale in scales.items()}
            if t.INFINITIES.isdisjoint(limits.values()) and not self.order(largest).vague:
                end = t.Det(sp.Add(*(limit * sp.Mul(*word) for word, limit in limits.items())), *base.args[1:])
                return normal(t.Power(largest, base.args[1])) * self._converging(base, end)
        raise Stuck

    def _ends_positive(self, expr: Expr) -> bool:
        scale, part = self.leading(expr)
        return not self.order(part).vague and self.algebra.holds(t.Pos(scale))

    def _magnitude(self, inner: Expr) -> Expr:
        """A pure monomial is positive but for its bounded sequences, which may have either sign."""
        scale, part = self.leading(inner)
        magnitudes = {
            each: tending("bounded", t.Abs(each), self.x, *map(t.Abs, each.args[3:]))
            for each in t.factors(part)[1]
            if isinstance(each, t.Tending) and each.args[0].name == "bounded"
        }
        return t.Abs(scale) * part.xreplace(magnitudes)

    def _converging(self, base: Expr, value: Expr) -> Expr:
        """What tends to a value is like that value, unless the value may be zero."""
        value = self.algebra.normal(value)
        return value if self.algebra.holds(t.Not(t.Zero(value))) else tending("bounded", base, self.x, value)

    def _of_function(self, base: Expr) -> Expr:
        head, inner = base.func, base.args[0]
        try:
            end = self.limit(inner)
        except Stuck:
            end = None
        if end is t.OO and head is t.Gamma:
            self.algebra.note(message("rule.stirling"))
            exponent = self.algebra.normal((inner - t.HALF) * t.Log(inner) - inner)
            return t.Power(2 * t.PI, t.HALF) * self._exponential(exponent)
        if end in t.INFINITIES and head in AT_INFINITY:
            return sp.sign(end) * AT_INFINITY[head]
        if end in (None, t.OO, -t.OO):
            if head is t.Gamma:
                raise Stuck
            return tending("bounded", base, self.x)
        if head is t.Gamma and not self.algebra.holds(t.Pos(end)):
            raise Stuck
        if self.algebra.normal(head(end)) is t.ZERO:
            return self._converging(base, SLOPES[head](end)) * self._like(self.algebra.normal(inner - end))
        return self._converging(base, head(end))

    def _logarithm(self, inner: Expr) -> Expr:
        scale, part = self.leading(inner)
        if self.order(part).vague or self.order(part).sequences or inner == part:
            raise Stuck
        if self.direction(part) != STAYS:
            return self._like(self.algebra.normal(t.Log(part)))
        if self.algebra.is_zero(scale - 1) and not inner.has(t.Det):
            return self._like(self.algebra.normal(inner - 1))
        return self._converging(t.Log(inner), t.Log(scale))

    def _exponential(self, exponent: Expr) -> Expr:
        """Terms of the exponent that tend to a constant may be replaced by it; no others may be touched."""
        normal, x = self.algebra.normal, self.x
        for log in _logarithms(exponent, x):
            if line := t.linear_in(exponent, log):
                like = normal(self._like(log.args[0]))
                if like == log.args[0] or self.order(t.separate(t.terms(like)[0], lambda f: x in t.free(f))[1]).vague:
                    continue
                if (simpler := self._without_logarithm(line, like, normal(log.args[0] / like - 1))) is not None:
                    exponent = simpler
        found, vague = [], t.ONE
        for part, scale in t.collect(exponent, x).items():
            like_scale, like = self.leading(part)
            try:
                direction = self.direction(like)
            except Stuck:
                direction = GROWS
            if direction == STAYS and self.order(like).vague:
                vague = tending("bounded", t.Exp(exponent), x)
            elif direction != VANISHES:
                found.append(scale * (part if direction == GROWS else like_scale))
        return vague * t.Exp(sp.Add(*found))

    def _without_logarithm(self, line: tuple[Expr, Expr], like: Expr, u: Expr) -> Expr | None:
        """a log(like (1 + u)) + b but for a vanishing term, where u vanishes: log(1 + u) = u - u^2/2 + o(u^2)."""
        normal, (a, b) = self.algebra.normal, line
        with suppress(Stuck):
            if (correction := self.limit(normal(a * u))) not in t.INFINITIES:
                return normal(b + a * t.Log(like) + correction)
        second = self.limit(normal(a * u**2))
        if second in t.INFINITIES or (first := self.limit(normal(b + a * t.Log(like) + a * u))) in t.INFINITIES:
            return None
        return normal(first - second / 2)

    def _log_series(self, inner: Expr, length: int) -> Expr:
        """log(M (1 + u)), where M is the leading monomial and u tends to 0, by Taylor's theorem."""
        scale, part = self.leading(inner)
        if self.order(part).vague or part == inner or (length > 1 and inner.has(t.Binder, t.Gamma, t.Det)):
            raise Stuck
        if length == 1:
            vanishing = tending("bounded", sp.Tuple(inner, 1), self.x) / tending("infinite", inner, self.x)
            return t.Log(scale * part) + vanishing
        u = self.algebra.canonical(self.algebra.normal(inner / (scale * part) - 1))
        remainder = tending("bounded", sp.Tuple(inner, length), self.x) * u**length
        return t.Log(scale * part) - sp.Add(*((-u) ** k / k for k in range(1, length))) + remainder

    def _with_series(self, line: tuple[Expr, Expr], inner: Expr) -> Expr:
        """The leading term of a log(inner) + b. More of the series is taken only if its first term cancels."""
        with suppress(Stuck):
            scale, part = self.leading(self.algebra.normal(line[0] * self._log_series(inner, 1) + line[1]))
            if not self.order(part).vague or inner.has(t.Binder, t.Gamma, t.Det):
                return scale * part
        return self._like(self.algebra.normal(line[0] * self._log_series(inner, TAYLOR_TERMS) + line[1]))

    def _largest(self, total: Expr) -> tuple[Expr, Expr, Expr]:
        """A term that no other outgrows, the sum divided by it, and the limit of that."""
        parts = [self.leading(part)[1] for part in t.collect(total, self.x)]
        for largest in (part for part in parts if not self.order(part).vague):
            with suppress(Stuck):
                ratio = self.algebra.normal(total / largest)
                return largest, ratio, self._termwise(ratio)
        raise Stuck

    def _dominant(self, total: Expr) -> Expr:
        """Divide by the largest term. If what is left cancels in the limit, its derivative tells how fast."""
        algebra = self.algebra
        for log in _logarithms(total, self.x):
            if line := t.linear_in(total, log):
                return self._with_series(line, log.args[0])
        largest, ratio, level = self._largest(total)
        if not algebra.is_zero(level):
            return self._converging(total, level) * largest
        if self.cancellations > MOST_CANCELLATIONS or ratio.has(t.Tending):
            raise Stuck
        deeper = Growth(algebra, self.x, self.cancellations + 1)
        scale, part = deeper.leading(algebra.normal(derivative(algebra, ratio, self.x)))
        order = self.order(part)
        if order.vague or order.exponent is not t.ZERO or not algebra.holds(t.Pos(-order.power - 1)):
            raise Stuck
        algebra.note(message("rule.l-hopital"))
        return largest * scale * part * self.x / (order.power + 1)
