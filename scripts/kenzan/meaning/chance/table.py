"""The named distributions, with the parameters of PRML."""

from collections.abc import Callable
from dataclasses import dataclass

from kenzan.core.op import Op
from kenzan.core.tree import (
    HALF,
    INFINITY,
    ONE,
    PI,
    REALS,
    TRUE,
    ZERO,
    Node,
    apply,
    bind,
    fresh,
    joined,
    names,
    num,
    rel,
    var,
    within,
)
from kenzan.core.vocabulary import gamma

TWO = num(2)
POSITIVE = Node(Op.INTERVAL, (ZERO, INFINITY), "()")
UNIT = Node(Op.INTERVAL, (ZERO, ONE), "[]")
COUNTS = apply(Op.RANGE, ZERO, INFINITY)


@dataclass(frozen=True)
class Distribution:
    words: str  # its spellings, without a font
    formula: str  # what the evidence shows
    ranges: tuple[Node, ...]  # of its parameters
    density: Callable[..., Node]  # of the point and the parameters; for arrays, of their sizes first
    support: Callable[..., Node] = lambda *parameters: REALS
    rank: int = 0  # 1 if its values are vectors, 2 for matrices
    is_guarded: bool = True  # False if the formula has no value where it does not apply, or says 0 itself


def guard(*conditions: Node) -> Node:
    """1, and no value unless the conditions hold. Outside them a formula would still give a number, and a wrong one."""
    return joined(Op.MUL, [apply(Op.CASES, ONE, condition) for condition in conditions])


def _exp(x: Node) -> Node:
    return apply(Op.EXP, x)


def _det(x: Node) -> Node:
    return apply(Op.DET, x)


def over_components(op: Op, size: Node, term: Callable[..., Node], *vectors: Node) -> Node:
    """The sum or the product of a term in the vectors' k-th components."""
    k = fresh("k", names(apply(Op.ROW, size, *vectors)))
    entries = [apply(Op.ENTRY, vector, var(k)) for vector in vectors]
    return bind(op, k, term(*entries), apply(Op.RANGE, ONE, size))


def _quadratic(x: Node, mean: Node, matrix: Node) -> Node:
    gap = x if mean == ZERO else x - mean
    return apply(Op.MUL, apply(Op.TRANSPOSE, gap), matrix, gap)


def _normal(x: Node, mean: Node, variance: Node) -> Node:
    return _exp(-((x - mean) ** 2) / (TWO * variance)) / apply(Op.MUL, TWO, PI, variance) ** HALF


def _multivariate_normal(size: Node, x: Node, mean: Node, covariance: Node) -> Node:
    scale = (TWO * PI) ** (-size / 2) * _det(covariance) ** -HALF
    return scale * _exp(-HALF * _quadratic(x, mean, covariance**-1))


def _student(x: Node, mean: Node, precision: Node, nu: Node) -> Node:
    scale = gamma(nu / 2 + HALF) / gamma(nu / 2) * (precision / (PI * nu)) ** HALF
    return scale * (precision * (x - mean) ** 2 / nu + 1) ** (-nu / 2 - HALF)


def _multivariate_student(size: Node, x: Node, mean: Node, precision: Node, nu: Node) -> Node:
    scale = gamma(nu / 2 + size / 2) / gamma(nu / 2) * _det(precision) ** HALF / (PI * nu) ** (size / 2)
    return scale * (_quadratic(x, mean, precision) / nu + 1) ** (-nu / 2 - size / 2)


def _dirichlet(size: Node, mu: Node, alpha: Node) -> Node:
    def power(x: Node, a: Node) -> Node:
        return guard(rel(x, ">", 0), rel(a, ">", 0)) * x ** (a - 1)

    normaliser = gamma(over_components(Op.SUM, size, lambda a: a, alpha)) / over_components(Op.PROD, size, gamma, alpha)
    return normaliser * over_components(Op.PROD, size, power, mu, alpha)


def _categorical(size: Node, x: Node, mu: Node) -> Node:
    return over_components(Op.PROD, size, lambda m, p: guard(*within(m, COUNTS), rel(p, r"\ge", 0)) * p**m, x, mu)


def _multinomial(size: Node, counts: Node, mu: Node, total: Node) -> Node:
    ways = gamma(total + 1) / over_components(Op.PROD, size, lambda m: gamma(m + 1), counts)
    drawn = over_components(Op.SUM, size, lambda m: m, counts)
    return guard(rel(drawn, "=", total)) * ways * _categorical(size, counts, mu)


def _wishart(size: Node, width: Node, x: Node, scale: Node, nu: Node) -> Node:
    i = var(fresh("i", names(size + nu)))
    gammas = bind(Op.PROD, i.name, gamma((nu + 1 - i) / 2), apply(Op.RANGE, ONE, size))
    normaliser = _det(scale) ** (nu / 2) * TWO ** (nu * size / 2) * PI ** (size * (size - 1) / 4) * gammas
    kernel = _det(x) ** ((nu - size - 1) / 2) * _exp(-HALF * apply(Op.TRACE, scale**-1 * x))
    return guard(rel(nu, ">", size - 1)) * kernel / normaliser


def _matrix_normal(size: Node, width: Node, x: Node, mean: Node, rows: Node, columns: Node) -> Node:
    scale = (TWO * PI) ** (-size * width / 2) * _det(rows) ** (-width / 2) * _det(columns) ** (-size / 2)
    return scale * _exp(-HALF * apply(Op.TRACE, columns**-1 * _quadratic(x, mean, rows**-1)))


def _uniform(x: Node, low: Node, high: Node) -> Node:
    inside = apply(Op.AND, rel(x, r"\ge", low), rel(x, r"\le", high))
    return guard(rel(low, "<", high)) * apply(Op.CASES, ONE / (high - low), inside, ZERO, TRUE)


NORMAL, STUDENT = "N Normal Norm Gauss Gaussian", "St Student StudentT"
DIRICHLET = Distribution(
    "Dir Dirichlet",
    r"\mathrm{Dir}(\mu \mid \alpha) = \frac{\Gamma(\sum_k \alpha_k)}{\prod_k \Gamma(\alpha_k)}"
    r" \prod_k \mu_k^{\alpha_k - 1}",
    (REALS,),
    _dirichlet,
    rank=1,
)
MULTINOMIAL = Distribution(
    "Mult Multi Multinomial",
    r"\mathrm{Mult}(m \mid \mu, N) = \frac{N!}{\prod_k m_k!} \prod_k \mu_k^{m_k}",
    (REALS, REALS),
    _multinomial,
    rank=1,
)
DISTRIBUTIONS = (
    Distribution(
        NORMAL,
        r"\mathcal{N}(x \mid \mu, v) = \frac{1}{\sqrt{2 \pi v}} e^{-(x - \mu)^2 / (2 v)}",
        (REALS, POSITIVE),
        _normal,
        is_guarded=False,
    ),
    Distribution(
        NORMAL,
        r"\mathcal{N}(x \mid \mu, \Sigma) = (2 \pi)^{-D/2} \lvert \Sigma \rvert^{-1/2}"
        r" e^{-(x - \mu)^\top \Sigma^{-1} (x - \mu) / 2}",
        (REALS, REALS),
        _multivariate_normal,
        rank=1,
    ),
    Distribution(
        STUDENT,
        r"\mathrm{St}(x \mid \mu, \lambda, \nu) = \frac{\Gamma(\nu/2 + 1/2)}{\Gamma(\nu/2)}"
        r" \sqrt{\frac{\lambda}{\pi \nu}} \left(1 + \frac{\lambda (x - \mu)^2}{\nu}\right)^{-\nu/2 - 1/2}",
        (REALS, POSITIVE, POSITIVE),
        _student,
    ),
    Distribution(
        STUDENT,
        r"\mathrm{St}(x \mid \mu, \Lambda, \nu) = \frac{\Gamma(\nu/2 + D/2) \lvert \Lambda \rvert^{1/2}}{\Gamma(\nu/2)"
        r" (\pi \nu)^{D/2}} \left(1 + \frac{(x - \mu)^\top \Lambda (x - \mu)}{\nu}\right)^{-\nu/2 - D/2}",
        (REALS, REALS, POSITIVE),
        _multivariate_student,
        rank=1,
    ),
    Distribution(
        r"Gam Gamma Ga \Gamma",
        r"\mathrm{Gam}(x \mid a, b) = \frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}",
        (POSITIVE, POSITIVE),
        lambda x, shape, rate: rate**shape / gamma(shape) * x ** (shape - 1) * _exp(-rate * x),
        lambda shape, rate: POSITIVE,
    ),
    Distribution(
        "InvGam InvGamma IG",
        r"\mathrm{InvGam}(x \mid a, b) = \frac{b^a}{\Gamma(a)} x^{-a - 1} e^{-b / x}",
        (POSITIVE, POSITIVE),
        lambda x, a, b: b**a / gamma(a) * x ** (-a - 1) * _exp(-b / x),
        lambda shape, scale: POSITIVE,
    ),
    Distribution(
        "Exp Expo Expon Exponential",
        r"\mathrm{Exp}(x \mid \lambda) = \lambda e^{-\lambda x}",
        (POSITIVE,),
        lambda x, rate: rate * _exp(-rate * x),
        lambda rate: Node(Op.INTERVAL, (ZERO, INFINITY), "[)"),
    ),
    Distribution(
        "Beta Bet Be",
        r"\mathrm{Beta}(x \mid a, b) = \frac{\Gamma(a + b)}{\Gamma(a) \Gamma(b)} x^{a - 1} (1 - x)^{b - 1}",
        (POSITIVE, POSITIVE),
        lambda x, a, b: gamma(a + b) / (gamma(a) * gamma(b)) * x ** (a - 1) * (ONE - x) ** (b - 1),
        lambda a, b: Node(Op.INTERVAL, (ZERO, ONE), "()"),
    ),
    Distribution(
        "U Unif Uniform Uni",
        r"\mathrm{U}(x \mid a, b) = \frac{1}{b - a} \; (a \le x \le b)",
        (REALS, REALS),
        _uniform,
        lambda low, high: Node(Op.INTERVAL, (low, high), "[]"),
        is_guarded=False,
    ),
    Distribution(
        "Lap Laplace",
        r"\mathrm{Lap}(x \mid \mu, b) = \frac{1}{2 b} e^{-\lvert x - \mu \rvert / b}",
        (REALS, POSITIVE),
        lambda x, mean, scale: _exp(-apply(Op.ABS, x - mean) / scale) / (TWO * scale),
    ),
    Distribution(
        "Bern Ber Bernoulli",
        r"\mathrm{Bern}(x \mid \mu) = \mu^x (1 - \mu)^{1 - x}",
        (UNIT,),
        lambda x, mu: mu**x * (ONE - mu) ** (ONE - x),
        lambda mu: apply(Op.RANGE, ZERO, ONE),
    ),
    Distribution(
        "Bin Binom Binomial",
        r"\mathrm{Bin}(m \mid N, \mu) = \binom{N}{m} \mu^m (1 - \mu)^{N - m}",
        (COUNTS, UNIT),
        lambda m, total, mu: apply(Op.BINOM, total, m) * mu**m * (ONE - mu) ** (total - m),
        lambda total, mu: apply(Op.RANGE, ZERO, total),
    ),
    Distribution(
        "Poi Po Pois Poiss Poisson",
        r"\mathrm{Poi}(k \mid \lambda) = \frac{\lambda^k}{k!} e^{-\lambda}",
        (POSITIVE,),
        lambda k, rate: rate**k / gamma(k + 1) * _exp(-rate),
        lambda rate: COUNTS,
    ),
    DIRICHLET,
    MULTINOMIAL,
    Distribution("Cat Categorical", r"\mathrm{Cat}(x \mid \mu) = \prod_k \mu_k^{x_k}", (REALS,), _categorical, rank=1),
    Distribution(
        "MN",
        r"\mathcal{MN}(X \mid M, U, V) = (2 \pi)^{-np/2} \lvert U \rvert^{-p/2} \lvert V \rvert^{-n/2}"
        r" e^{-\mathrm{tr}(V^{-1} (X - M)^\top U^{-1} (X - M))/2}",
        (REALS, REALS, REALS),
        _matrix_normal,
        rank=2,
    ),
    Distribution(
        "W Wi Wish Wishart",
        r"\mathcal{W}(\Lambda \mid W, \nu) = \frac{\lvert \Lambda \rvert^{(\nu - D - 1)/2}"
        r" e^{-\mathrm{tr}(W^{-1} \Lambda)/2}}{\lvert W \rvert^{\nu/2} 2^{\nu D/2} \pi^{D(D-1)/4}"
        r" \prod_{i=1}^D \Gamma((\nu + 1 - i)/2)}",
        (REALS, REALS),
        _wishart,
        rank=2,
    ),
)
