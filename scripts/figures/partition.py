"""The normalised partition function of the models R, P and Q, and its two parts.

Each model depends on its parameters only through the mean θ, so every integral is one over θ. All values are
logarithms: the non-main part leaves the range of a float before n reaches 10,000.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from kenzan import formula

mean_error = formula("partition/models.md", "8.2").numpy("theta")
empirical_error = formula("partition/models.md", "8.4").numpy("theta", "n", "z_n")
log_weight = formula("partition/normalised.md", "9.2").log_numpy("w", "n", "beta", "K_n", "varphi")

NODES, WEIGHTS = np.polynomial.legendre.leggauss(20)
# A prior that grows like θ^(-1/2) has a mass of only 1e-15 below the last of these.
TOWARDS_ZERO = 4.0 ** -np.arange(50)


def threshold(n: Any) -> Any:
    """The book's example of ε_n."""
    return n**-0.25


def edge(epsilon: float) -> float:
    """The |θ| at which K reaches `epsilon`, or the end of its range."""
    return float(min(1, np.sqrt(epsilon / mean_error(1))))


def log_integral(log_integrand: Callable[[Any], Any], low: float, high: float, peak: float, scale: float) -> float:
    """Integrate over part of [0, 1] what may be singular at 0 and falls from `peak` within 1 / `scale`.

    An even grid would miss that thin layer, so the panels double in width away from it.
    """
    if low >= high:
        return -np.inf
    peak, steps = min(max(peak, low), high), 2.0 ** -np.arange(np.log2(scale + 1) + 1)
    cuts = np.unique(np.clip(np.r_[low, high, peak, peak - steps, peak + steps, TOWARDS_ZERO], low, high))
    half = np.diff(cuts)[:, None] / 2
    logs = log_integrand(cuts[:-1, None] + half * (1 + NODES))
    return float(logs.max() + np.log(np.sum(half * WEIGHTS * np.exp(logs - logs.max()))))


@dataclass(frozen=True)
class Model:
    state_density: Callable[[Any], Any]
    signs: tuple[int, ...]  # that θ can take, each as often as the other
    dimension: int

    def log_total(self, n: float, z: float, beta: float = 1) -> float:
        return self._log_between(0, 1, n, z, beta)

    def log_main(self, n: float, z: float, epsilon: float, beta: float = 1) -> float:
        return self._log_between(0, edge(epsilon), n, z, beta)

    def log_rest(self, n: float, z: float, epsilon: float, beta: float = 1) -> float:
        return self._log_between(edge(epsilon), 1, n, z, beta)

    def largest_fluctuation(self, z: float) -> float:
        """M_n. The empirical process is zθ, so it is largest at an end of θ's range."""
        return max(0, *(sign * z for sign in self.signs))

    def _log_between(self, low: float, high: float, n: float, z: float, beta: float) -> float:
        def side(sign: int) -> float:
            def log_integrand(size: Any) -> Any:
                prior = self.state_density(mean_error(size)) * size / len(self.signs)  # dK = |θ| d|θ|
                return log_weight(sign * size, n, beta, empirical_error(sign * size, n, z), prior)

            return log_integral(log_integrand, low, high, sign * z / np.sqrt(n), n * beta)

        return float(np.logaddexp.reduce([side(sign) for sign in self.signs]))


MODELS = {
    name: Model(formula("partition/zeta.md", f"rho_{name}").numpy("t"), signs, dimension)
    for name, signs, dimension in (("R", (-1, 1), 1), ("P", (-1, 1), 2), ("Q", (1,), 1))
}
