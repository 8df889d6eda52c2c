import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, panels
from kenzan import formula

POINT = 1, 0, 1 / 3  # y, m and v


def cumulant() -> Figure:
    generating = formula("partition/waic.md", "18.19").numpy("alpha", "y", "m", "v")
    mean = formula("partition/waic.md", "18.20").numpy("y", "m", "v")(*POINT)
    variance = formula("partition/waic.md", "18.21").numpy("y", "m", "v")(*POINT)
    alpha = np.linspace(-1, 1, 101)
    curve = generating(alpha, *POINT) - mean * alpha
    figure, axes = panels()
    axes.plot(alpha, curve, label="母関数")
    axes.plot(alpha, variance / 2 * alpha**2, "--", color=GREY, label="2 次近似")
    for end, name in ((0, "交差検証"), (-1, "経験損失")):
        axes.plot(alpha[end], curve[end], "o", color="C1")
        axes.annotate(name, (alpha[end], curve[end]), (8, 0), textcoords="offset points", va="center")
    axes.set(xlabel=r"$\alpha$", ylabel=r"$C(\alpha) - C'(0)\,\alpha$", xlim=(-1.1, 1.5), xticks=[-1, -0.5, 0, 0.5, 1])
    axes.legend(loc="upper center", bbox_to_anchor=(0.55, 1))
    return figure
