from importlib import import_module
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

import kenzan


@pytest.fixture
def load(monkeypatch):
    """Imports a module of scripts/figures as the build would."""
    monkeypatch.chdir(Path(__file__).parents[2])
    monkeypatch.setattr("sys.argv", ["."])
    with matplotlib.rc_context():
        plt.switch_backend("agg")
        kenzan.prepare()
        yield import_module
    plt.close("all")


@pytest.fixture
def draw(load):
    """For each panel of a figure, its lines as label -> (x, y)."""

    def draw(module, name):
        figure = getattr(load(module), name)()
        return [{line.get_label(): line.get_xydata().T for line in axes.lines} for axes in figure.axes]

    return draw


@pytest.fixture
def level_curves(load):
    """For each panel of a figure, its unfilled contours as (level, x, y)."""

    def level_curves(module, name):
        return [
            [
                (level, *path.vertices.T)
                for found in axes.collections
                if not found.filled
                for level, path in zip(found.levels, found.get_paths(), strict=True)
            ]
            for axes in getattr(load(module), name)().axes
        ]

    return level_curves
