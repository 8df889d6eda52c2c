import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, panels
from kenzan import formula


def gamma() -> Figure:
    density = formula("t/gamma.md", "Gam").numpy("tau", "a", "b")
    mean = formula("t/gamma.md", "1.5").numpy("a", "b")
    tau = np.linspace(0, 7, 701)
    figure, axes = panels()
    for index, (a, b) in enumerate([(1, 1), (4, 2), (4, 1)]):
        colour, curve, centre = f"C{index}", density(tau, a, b), mean(a, b)
        axes.plot(tau, curve, color=colour, label=f"$a = {a},\\ b = {b}$")
        axes.plot([centre, centre], [0, density(centre, a, b)], ":", color=colour)
        if a > 1:
            axes.plot(tau[curve.argmax()], curve.max(), "o", color=colour)
    axes.plot([], [], ":", color=GREY, label="平均")
    axes.plot([], [], "o", color=GREY, label="最頻値")
    axes.set(xlabel=r"$\tau$", ylabel="密度", xlim=(0, 7), ylim=(0, 1.05))
    axes.legend()
    return figure
