"""What the book's figures share: a size that a phone can show, and the colour of each model."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

WIDTH = 4.8  # inches; shrunk to a 375 px screen, the labels are still 11 px high
GREY = "C6"
MODEL_COLOURS = {"R": "C0", "P": "C1", "Q": "C2"}


def panels(rows: int = 1, columns: int = 1, *, height: float = 3.2, **options: Any) -> tuple[Figure, Any]:
    return plt.subplots(rows, columns, figsize=(WIDTH, height), **options)


def legend_above(figure: Figure, columns: int) -> None:
    figure.legend(loc="outside upper center", ncols=columns, columnspacing=1.2, handlelength=1.8)
