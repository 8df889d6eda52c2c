import numpy as np
from matplotlib.figure import Figure

from canvas import panels
from kenzan import formula

A, B = 1.5, 1.5
STEP = 0.005
CUTS = (0.3, 0.8, 1.6)
COLOURS = ("C0", "C2", "C4", "C3")


def mixing() -> Figure:
    gamma = formula("t/mixture.md", "Gam").numpy("tau", "a", "b")
    gauss = formula("t/gauss.md", "2.4").numpy("x", "mu", "tau")
    student = formula("t/mixture.md", "8").numpy("x", "mu", "a", "b")
    x, tau = np.linspace(-6, 6, 241), np.arange(STEP / 2, 12, STEP)
    bands = np.split(tau, np.searchsorted(tau, CUTS))
    figure, (weights, parts, total) = panels(3, height=6.2)
    layers = []
    for band, colour in zip(bands, COLOURS, strict=True):
        mass = gamma(band, A, B) * STEP
        weights.fill_between(band, gamma(band, A, B), color=colour, alpha=0.7, linewidth=0)
        typical = np.average(band, weights=mass)
        parts.plot(x, gauss(x, 0, typical), color=colour, label=rf"$\tau = {typical:.1f}$")
        layers.append(gauss(x[:, None], 0, band) @ mass)
    total.stackplot(x, layers, colors=COLOURS, alpha=0.7, linewidth=0)
    total.plot(x, student(x, 0, A, B), color="black", label="t 分布")
    weights.set(title="精度の重み（ガンマ分布）", xlabel=r"$\tau$", xlim=(0, 4))
    parts.set(title="それぞれの精度のガウス分布", xlabel="$x$", xlim=(-6, 6))
    total.set(title="重みを掛けて積み上げる", xlabel="$x$", xlim=(-6, 6))
    for axes in (weights, parts, total):
        axes.set(ylabel="密度", ylim=(0, None))
    parts.legend(labelspacing=0.1, handlelength=1.2, borderaxespad=0)
    total.legend(handlelength=1.2, borderaxespad=0)
    return figure
