"""What the figures of part 1 plot, against SciPy's distributions and model-computed reference values."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from kenzan import formula


@pytest.mark.parametrize(
    ("x", "precision", "nu", "expected"),
    [
        (0, 1, 1, 0.3183098861838),
        (0, 1, 2, 0.3535533905933),
        (1, 4, 3, 0.1350193213278),
        (2, 1, 0.1, 0.01920882676867),
        (10, 1, 5, 4.098981641534e-5),
    ],
)
def test_the_density_and_the_mixture(load, x, precision, nu, expected):
    student = formula("t/mixture.md", "2.159").numpy("x", "mu", "lambda", "nu")
    mixture = formula("t/mixture.md", "2.158").numpy("x", "mu", "a", "b")
    assert student(x + 2, 2, precision, nu) == approx(expected, rel=1e-11)
    assert mixture(x + 2, 2, nu / 2, nu / (2 * precision)) == approx(expected, rel=1e-8)


def test_gamma_marks_the_mean_and_the_mode(draw):
    (lines,) = draw("gamma", "gamma")
    (tau, density), (mean, _), (mode, _) = list(lines.values())[2:5]
    assert density == approx(stats.gamma.pdf(tau, 4, scale=1 / 2))
    assert (*mean, *mode) == approx((2, 2, 1.5))


def test_the_posterior_gains_half_a_unit_of_shape_from_each_datum(draw):
    tau, density = draw("gauss", "posterior")[0]["$N = 200$"]
    mean = np.trapezoid(tau * density, tau)
    assert np.trapezoid(density, tau) == approx(1)
    assert mean**2 / np.trapezoid((tau - mean) ** 2 * density, tau) == approx(1 + 200 / 2)
    assert mean == approx(2, rel=0.2)


def test_the_stacked_gaussians_reach_the_t_density(load):
    total = load("mixture").mixing().axes[-1]
    x, density = total.lines[0].get_data()
    outline = total.collections[-1].get_paths()[0].vertices
    assert density == approx(stats.t.pdf(x, 3))
    assert [outline[outline[:, 0] == at, 1].max() for at in x] == approx(density, abs=1e-5)


def test_student_has_the_peaks_of_prml_figure_2_15(draw):
    centre, tails = draw("shape", "student")
    low, cauchy, _, gauss = (density.max() for _, density in centre.values())
    assert (low, cauchy, gauss) == approx((0.148092, 0.318310, 0.398942), abs=1e-6)
    x, density = tails[r"$\nu = 5$"]
    assert density == approx(stats.t.pdf(x, 5))


def test_contours_are_of_the_joint_density_and_of_the_product(level_curves):
    densities = stats.multivariate_t([0, 0], df=3).pdf, lambda points: stats.t.pdf(points, 3).prod(axis=1)
    for curves, density in zip(level_curves("multivariate", "contours"), densities, strict=True):
        assert len(curves) == 4
        for level, *point in curves:
            assert density(np.transpose(point)) == approx(level, rel=0.02)


def test_the_pull_is_the_slope_of_the_log_density_and_the_weight_scales_it(draw):
    ((x, weight), _), ((_, student), (_, gauss), _) = (panel.values() for panel in draw("robust", "weight"))
    slope = (stats.t.logpdf(x, 3, loc=1e-5) - stats.t.logpdf(x, 3, loc=-1e-5)) / 2e-5
    assert student == approx(slope, abs=1e-8)
    assert gauss == approx(x)
    assert weight * gauss == approx(student)
