import numpy as np
from matplotlib.figure import Figure

from canvas import panels
from kenzan import formula

SIZES = (10, 100, 1000)
DRAWS = 15


def fluctuation() -> Figure:
    mean = formula("partition/models.md", "8.2").numpy("theta")
    empirical = formula("partition/models.md", "8.4").numpy("theta", "n", "x_i")
    random = np.random.default_rng(0)
    w = np.linspace(-1, 1, 81)
    theta = w**2  # model Q, because in model R the gaps are only straight lines
    figure, (errors, gaps) = panels(2, len(SIZES), height=4.2, sharex=True, sharey="row")
    for n, above, below in zip(SIZES, errors, gaps, strict=True):
        for data in random.normal(size=(DRAWS, n)):
            curve = empirical(theta, n, lambda i, data=data: data[i - 1])
            above.plot(w, curve, color="C0", linewidth=0.9, alpha=0.7)
            below.plot(w, np.sqrt(n) * (mean(theta) - curve), color="C1", linewidth=0.9, alpha=0.8)
        above.plot(w, mean(theta), "--", color="black")
        above.set_title(f"$n = {n}$")
        below.set_xlabel("$w$")
    errors[0].set_ylabel("$K_n(w)$")
    gaps[0].set_ylabel(r"$\sqrt{n}\,(K(w) - K_n(w))$")
    return figure
