"""The numerics and the figures of part 2, against closed forms and model-computed reference values."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import special

SIZES = (1e2, 1e4, 1e6)
# (model, z) -> log Z1 and log Z2 at each size, for β = 1 and ε = n^(-1/4)
REFERENCE = {
    ("R", 0): (-2.07679374035, -36.0141044247, -4.37937883334, -1008.40612079, -6.68196392634, -31635.2117628),
    ("R", 1): (-1.57679374035, -28.6246451089, -3.87937883334, -964.355317027, -6.18196392634, -31384.4142399),
    ("P", 0): (-0.999144136237, -37.5561107822, -2.72299023636, -1008.62400358, -4.66135233716, -31634.8894262),
    ("P", 1): (-0.656080437902, -30.1760214314, -2.30791987644, -964.573213973, -4.21958287084, -31384.0919033),
    ("Q", 0): (-1.07627758778, -36.6002490104, -2.22757013428, -1008.69715809, -3.37886268077, -31635.2147353),
    ("Q", 1): (-0.417543859176, -28.5186331121, -1.56883640567, -963.953212838, -2.72012895217, -31383.7240652),
}
# The whole integral at z = 0 as a function of nβ, up to exponentially small terms
CLOSED_FORMS = {
    "R": lambda m: math.sqrt(math.pi / (2 * m)),
    "P": lambda m: math.sqrt(2 * math.pi / m) * (math.log(2 * m) + np.euler_gamma) / 4,
    "Q": lambda m: (2 / m) ** 0.25 * math.gamma(1.25),
}


def at_sizes(line):
    return np.interp(SIZES, *line)


@pytest.mark.parametrize(("name", "z"), REFERENCE)
def test_both_parts_match_the_reference(load, name, z):
    model = load("partition").MODELS[name]
    found = [part(n, z, n**-0.25) for n in SIZES for part in (model.log_main, model.log_rest)]
    assert found == approx(REFERENCE[name, z], rel=1e-11)


@pytest.mark.parametrize("name", CLOSED_FORMS)
@pytest.mark.parametrize(("n", "beta"), [(1e3, 0.3), (1e12, 1)])
def test_the_total_matches_the_closed_form(load, name, n, beta):
    assert load("partition").MODELS[name].log_total(n, 0, beta) == approx(math.log(CLOSED_FORMS[name](n * beta)))


@pytest.mark.parametrize("z", [-30, -2, 5, 60])
def test_the_peak_is_found_wherever_the_data_put_it(load, z):
    mass = special.ndtr(100 - z) - special.ndtr(-100 - z)
    expected = z**2 / 2 + math.log(CLOSED_FORMS["R"](1e4) * mass)
    assert load("partition").MODELS["R"].log_total(1e4, z) == approx(expected, rel=1e-11)


def test_nothing_is_left_when_the_threshold_is_above_every_error(load):
    model = load("partition").MODELS["P"]
    assert model.log_rest(10, 1, 10**-0.25) == -math.inf
    assert model.log_main(10, 1, 10**-0.25) == model.log_total(10, 1)


def test_the_largest_fluctuation_is_one_sided_in_model_q(load):
    models = load("partition").MODELS
    assert [models[name].largest_fluctuation(-2) for name in "RPQ"] == [2, 2, 0]


def test_models_shows_the_three_errors(draw, level_curves):
    (w, regular), (_, quartic) = draw("models", "models")[0].values()
    assert (*regular, *quartic) == approx((*w**2 / 2, *w**4 / 2))
    levels, a, b = zip(*level_curves("models", "models")[1], strict=True)
    assert [np.median((x * y) ** 2 / 2) for x, y in zip(a, b, strict=True)] == approx(levels, rel=0.01)


def test_the_scaled_gap_keeps_its_size_while_the_gap_shrinks(draw):
    panels = [np.array([y[-1] for _, y in panel.values()]) for panel in draw("orders", "fluctuation")]
    for n, (*empirical, mean), scaled in zip((10, 100, 1000), panels[:3], panels[3:], strict=True):
        assert scaled == approx(np.sqrt(n) * (mean - empirical))
        assert 0.5 < scaled.std() < 1.5


def test_each_region_ends_where_the_error_meets_the_threshold(level_curves):
    (curves,) = level_curves("lemma12", "region")
    for n, (_, a, b) in zip((1e8, 1e4, 1e2), curves, strict=True):
        assert (a * b) ** 2 / 2 == approx(n**-0.25, rel=0.01)


def test_bound_plots_the_reference_values_under_both_bounds(draw):
    main, rest, target, loose, tight = draw("lemma12", "bound")[0].values()
    assert at_sizes(main) == approx(REFERENCE["P", 1][::2])
    assert at_sizes(rest) == approx(REFERENCE["P", 1][1::2])
    assert (tight[1, 0], loose[1, 0]) == approx((10 - 10**1.5, (10**0.5 - 10**1.5) / 2))
    assert np.all(np.diff([rest[1], tight[1], loose[1], target[1], main[1]], axis=0) > 0)


def test_the_lemma_fails_without_each_hypothesis(draw):
    kept, threshold, temperature, noise, _ = draw("hypotheses", "hypotheses")[0].values()
    assert at_sizes(kept) == approx(np.sqrt(SIZES) + REFERENCE["R", 0][1::2])
    assert at_sizes(threshold) == approx((1.5, 43.1, 489.6), abs=0.05)
    assert at_sizes(temperature) == approx((4.5, 86.2, 962.8), abs=0.05)
    assert noise[1, -1] == approx(1e3 + 1e6 / 8 + math.log(CLOSED_FORMS["R"](1e6)))


def test_the_chart_has_the_level_curves_of_the_square(level_curves):
    square, chart = level_curves("resolution", "blowup")
    assert len(square) == 4
    for (level, a, b), (_, u, v) in zip(square, chart, strict=True):
        assert np.r_[np.hypot(a, b), np.hypot(u, u * v)] == approx(math.sqrt(2 * level), rel=0.01)


def test_the_state_densities_show_their_exponents_and_their_order(draw):
    (t, quartic), (_, product), (_, regular) = draw("zeta", "density")[0].values()
    slopes = [np.polyfit(np.log(t), np.log(y), 1)[0] for y in (quartic, product / -np.log(2 * t), regular)]
    assert slopes == approx((1 / 4 - 1, 1 / 2 - 1, 1 / 2 - 1))
    assert quartic[0] > product[0] > regular[0]


def test_penalty_plots_the_reference_values_beside_bic(draw):
    two, one, *curves = draw("free_energy", "penalty")[0].values()
    assert (*at_sizes(two), *at_sizes(one)) == approx((*np.log(SIZES), *np.log(SIZES) / 2))
    for name, curve in zip("RPQ", curves, strict=True):
        assert -at_sizes(curve) == approx(REFERENCE[name, 0][::2])
