import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, legend_above, panels
from kenzan import formula

NU = 3


def weight() -> Figure:
    expected = formula("t/robust.md", "6.3").numpy("x", "mu", "lambda", "nu")
    gauss_pull = formula("t/robust.md", "6.1").numpy("x", "mu", "lambda")
    student_pull = formula("t/robust.md", "6.4").numpy("x", "mu", "lambda", "nu")
    x = np.linspace(-10, 10, 401)
    figure, (weights, pulls) = panels(2, height=4.8, sharex=True)
    weights.plot(x, expected(x, 0, 1, NU), color="C0", label=rf"t 分布（$\nu = {NU}$）")
    weights.axhline(1, color="C1", linestyle="--", label="ガウス分布")
    weights.set(ylabel=r"重み $\mathbb{E}[\eta \mid x]$", ylim=(0, 1.5))
    pulls.plot(x, student_pull(x, 0, 1, NU), color="C0")
    pulls.plot(x, gauss_pull(x, 0, 1), "--", color="C1")
    pulls.axhline(0, color=GREY, linewidth=0.5)
    pulls.set(xlabel=r"中心からのずれ $x - \mu$", ylabel="引っ張る力", xlim=(-10, 10), ylim=(-3.5, 3.5))
    pulls.set_xticks(range(-10, 11, 5))
    legend_above(figure, 2)
    return figure
