"""What the figures of part 3 plot, against SciPy and direct computation."""

import numpy as np
from pytest import approx
from scipy import integrate, stats


def test_each_bound_touches_the_likelihood_from_below(load, draw):
    (lines,) = draw("em", "climb")
    grid, likelihood = lines["対数尤度"]
    assert likelihood == approx(stats.t.logpdf(load("em").DATA[:, None], 3, grid).sum(0))
    bounds = [curve for label, (_, curve) in lines.items() if "下界" in label]
    assert len(bounds) == 3
    for bound in bounds:
        assert -1e-9 < (likelihood - bound).min() < 1e-2
    assert np.all(np.diff([bound.max() for bound in bounds]) > 0)


def test_the_penalty_is_half_a_log_determinant(draw):
    (lines,) = draw("regular", "penalty")
    (n, steep), (_, flat), (_, bic) = lines.values()
    expected = [np.linalg.slogdet(np.eye(3) + size * np.diag([1, 1e-3, 1e-6])).logabsdet / 2 for size in n]
    assert flat == approx(expected)
    assert steep[-1] == approx(bic[-1])


def test_the_cumulant_function_is_that_of_the_posterior(draw):
    (lines,) = draw("waic", "cumulant")
    posterior = stats.norm(0, 3**-0.5)

    def mean(g):
        return integrate.quad(lambda theta: g(stats.norm.logpdf(1, theta)) * posterior.pdf(theta), -9, 9)[0]

    centre = mean(lambda log: log)
    assert lines["母関数"][1][[0, -1]] == approx(
        [np.log(mean(lambda log, a=a: np.exp(a * (log - centre)))) for a in (-1, 1)]
    )
    assert lines["2 次近似"][1][-1] == approx(mean(lambda log: (log - centre) ** 2) / 2)
