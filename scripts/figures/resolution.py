import numpy as np
from matplotlib.figure import Figure

from canvas import GREY, panels
from kenzan import formula

SLOPES = (0.25, 0.5, 0.75, 1)
LEVELS = (0.02, 0.08, 0.18, 0.32)


def blowup() -> Figure:
    error = formula("partition/resolution.md", "13.1").numpy("a", "b")
    in_chart = formula("partition/resolution.md", "13.4").numpy("u", "v")
    across, up = np.meshgrid(*[np.linspace(0, 1, 61)] * 2)
    figure, (square, chart) = panels(1, 2, height=2.7)
    square.fill([0, 1, 1], [0, 0, 1], color="C0", alpha=0.15, linewidth=0)
    square.fill([0, 1, 0], [0, 1, 1], color="C4", alpha=0.15, linewidth=0)
    chart.fill([0, 1, 1, 0], [0, 0, 1, 1], color="C0", alpha=0.15, linewidth=0)
    for slope in SLOPES:
        square.plot([0, slope], [0, 1], color="C4", linewidth=1)
        square.plot([0, 1], [0, slope], color="C0", linewidth=1)
        chart.plot([0, 1], [slope, slope], color="C0", linewidth=1, clip_on=False)
    square.plot(0, 0, "o", color="C1", markersize=8, clip_on=False, zorder=3)
    chart.plot([0, 0], [0, 1], color="C1", linewidth=4, clip_on=False, zorder=3)
    for axes, function in ((square, error), (chart, in_chart)):
        axes.contour(across, up, function(across, up), LEVELS, colors=GREY, linestyles="--", linewidths=1)
        axes.set(xticks=(0, 1), yticks=(0, 1), xlim=(0, 1), ylim=(0, 1), aspect="equal")
        axes.xaxis.labelpad = axes.yaxis.labelpad = -6
    square.set(title="もとの座標", xlabel="$a$", ylabel="$b$")
    chart.set(title=r"$a = u,\ b = uv$", xlabel="$u$", ylabel="$v$")
    return figure
