import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from canvas import GREY, legend_above, panels
from kenzan import formula
from partition import MODELS, threshold

Z = 1


def region() -> Figure:
    error = formula("partition/models.md", "8.6").numpy("a", "b")
    a, b = np.meshgrid(*[np.linspace(-1, 1, 161)] * 2)
    shades = {2: ("C0", 0.12), 4: ("C0", 0.35), 8: ("C0", 0.7)}
    levels = [threshold(10**power) for power in sorted(shades, reverse=True)]
    figure, axes = panels(height=4.4)
    axes.contourf(a, b, error(a, b), [-1, *levels], colors=[*reversed(shades.values())])
    axes.contour(a, b, error(a, b), levels, colors="C0", linewidths=1)
    axes.plot([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], color="black", linewidth=1)
    axes.set(xlabel="$a$", ylabel="$b$", xticks=(-1, 0, 1), yticks=(-1, 0, 1), aspect="equal")
    axes.spines[:].set_visible(True)
    patches = [Patch(facecolor=shade, edgecolor="C0", label=f"$n = 10^{power}$") for power, shade in shades.items()]
    figure.legend(handles=patches, title=r"$K(a, b) < \epsilon_n$ の範囲", loc="outside upper center", ncols=3)
    return figure


def bound() -> Figure:
    model, n = MODELS["P"], np.logspace(2, 6, 41)
    figure, axes = panels(height=4.6)
    axes.plot(n, [model.log_main(size, Z, threshold(size)) for size in n], color="C0", label=r"主要項 $Z_n^{(1)}$")
    axes.plot(n, [model.log_rest(size, Z, threshold(size)) for size in n], color="C1", label=r"非主要項 $Z_n^{(2)}$")
    axes.plot(n, -np.sqrt(n), "-.", color=GREY, label=r"$\exp(-\sqrt{n})$")
    for tag, style, colour in (("11.12", "--", "C2"), ("11.10", ":", "black")):
        log_bound = formula("partition/lemma12.md", tag).log_numpy("n", "beta", "epsilon_n", "M_n")
        curve = log_bound(n, 1, threshold(n), model.largest_fluctuation(Z))
        axes.plot(n, curve, style, color=colour, label=f"式 ({tag}) の上界")
    axes.set_yscale("symlog", linthresh=0.1)
    axes.set(xscale="log", xlabel="$n$", ylabel="それぞれの対数", xlim=(n[0], n[-1]), ylim=(-5e4, -0.4))
    legend_above(figure, 2)
    return figure
