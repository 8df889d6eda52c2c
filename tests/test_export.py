"""`kenzan.formula`: from a page's LaTeX to SymPy and NumPy."""

import math

import numpy as np
import pytest
import sympy as sp

from kenzan import formula
from kenzan.core.vocabulary import PRIMITIVES
from pages import page

DATA = (r"n \in \mathbb{N}", r"x_i \in \mathbb{R}")
ABSTRACT = (r"g : W \to \mathbb{R}", r"n \in \mathbb{N}", r"\epsilon_n > 0")
X = sp.Symbol("x", real=True)


@pytest.fixture
def write(tmp_path, monkeypatch):
    (tmp_path / "mkdocs.yml").write_text("docs_dir: .\n", "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [str(tmp_path / "figure.py")])

    def write(*displays, name="page.md", **front):
        (tmp_path / name).write_text(page(*displays, **front), "utf-8")

    return write


@pytest.fixture
def tagged(write):
    def tagged(side, *before, given=()):
        write(*before, rf"Y := {side} \tag{{1}}", given=given)
        return formula("page.md", "1")

    return tagged


@pytest.mark.parametrize(
    ("side", "at_two"),
    [
        (r"\frac{x^{-3}}{2}", 1 / 16),
        (r"\sqrt[3]{-4x}", -2),
        (r"\pi e^{-x}", math.pi / math.e**2),
        (r"\max(x, 3) + \min(x, 3)", 5),
        (r"\binom{5}{x}", 10),
        (r"\begin{cases} \log(-x) & (x < 0) \\ 7 & (x \ge 0) \end{cases}", 7),
        (r"\int_0^\infty t^x e^{-t} \, dt", 2),
        (r"\int_0^x \int_0^t s \, ds \, dt", 4 / 3),
        (r"\int_0^x x \, dx", 2),
        (r"\sum_{k=1}^3 k x + \prod_{k=1}^3 (k + x)", 72),
    ],
)
def test_every_route_gives_the_value(tagged, side, at_two):
    found = tagged(side)
    assert found.numpy("x")([2, 2]) == pytest.approx([at_two] * 2)
    assert found.log_numpy("x")(2) == pytest.approx(math.log(abs(at_two)))
    assert float(found.sympy().doit().subs(X, 2)) == pytest.approx(at_two)


@pytest.mark.parametrize("op", PRIMITIVES)
def test_numpy_and_sympy_agree_on_every_primitive(tagged, op):
    found = tagged({"abs": "|x - 1|", "floor": r"\lfloor 5x \rfloor"}.get(op, f"{PRIMITIVES[op].latex}(x)"))
    assert found.numpy("x")(0.3) == pytest.approx(float(found.sympy().subs(X, 0.3)))


def test_arguments_come_in_the_order_named_and_broadcast_even_if_unused(tagged):
    function = tagged(r"\lambda - \mu").numpy("mu", "x", "lambda")
    assert function(1, np.zeros((2, 1)), [3, 4]).tolist() == [[2, 3], [2, 3]]
    with pytest.raises(TypeError, match="3 個ですが、2 個"):
        function(1, 2)


def test_a_logarithm_outlasts_the_range_of_a_float(tagged):
    function = tagged(r"\frac{\Gamma(a + 1)}{\Gamma(a)} x^{a} \exp(-a^2)").log_numpy("x", "a")
    assert function(10, 1000) == pytest.approx(1003 * math.log(10) - 1e6, abs=1e-6)
    assert tagged("x^a").log_numpy("x", "a")(0, [0, 1]).tolist() == [0, -math.inf]


def test_a_definition_is_unfolded_unless_its_value_is_passed(tagged):
    found = tagged("S / n", r"S := \sum_{i=1}^n x_i", given=DATA)
    assert found.numpy("n", "x_i")(3, lambda i: [5, 7, 12][i - 1]) == 8
    assert found.numpy("n", "S")(3, 24) == 8


def test_a_value_stands_in_for_what_is_abstract(tagged):
    found = tagged(r"n \epsilon_n + M", r"M := \sup_{w \in W} g(w)", given=ABSTRACT)
    function = found.numpy("n", "epsilon_n", "M")
    assert function(4, 0.25, 2) == function(4, lambda n: 1 / n, 2) == 3
    for convert in (found.sympy, lambda: found.numpy("n", "epsilon_n", "g")):
        with pytest.raises(ValueError, match=r"\\sup.*できません"):
            convert()


@pytest.mark.parametrize("side", ["h(1) - h(2)", r"\int_0^1 h(t) \, dt"])
@pytest.mark.parametrize(("before", "given"), [(["h(t) := t^2"], ()), ([], [r"h : \mathbb{R} \to \mathbb{R}"])])
def test_one_value_cannot_stand_for_a_function_at_several_points(tagged, side, before, given):
    with pytest.raises(ValueError, match="1 つの値に決まりません"):
        tagged(side, *before, given=given).numpy("h")(3)


@pytest.mark.parametrize(
    ("side", "error", "words"),
    [
        (r"x + \mu", ValueError, "mu が引数にありません"),
        (r"\lim_{t \to 0} x t", ValueError, "計算し終えた行"),
        (r"\sum_{k=0}^\infty x^{-k}", ValueError, "有限の整数"),
        (r"\int_0^1 \frac{x}{t} \, dt", ArithmeticError, "収束しません"),
    ],
)
def test_what_numpy_cannot_compute_is_refused(tagged, side, error, words):
    with pytest.raises(error, match=words):
        tagged(side).numpy("x")(2)


def test_a_product_of_matrices_is_not_taken_for_one_of_numbers(tagged):
    found = tagged("A B - B A", given=[r"A, B \in \mathbb{R}^{2 \times 2}"])
    np.testing.assert_allclose(found.numpy("A", "B")([[0, 1], [0, 0]], [[0, 0], [1, 0]]), [[1, 0], [0, -1]])
    assert not found.sympy().doit().is_ZeroMatrix


def test_sympy_takes_derivatives_and_limits_from_the_stated_side(tagged):
    assert tagged(r"\frac{d}{dx} x^3").sympy() == 3 * X**2
    assert tagged(r"\lim_{t \to -0} \frac{|t|}{t}").sympy().doit() == -1


def test_names_that_differ_only_in_typeface_stay_apart(tagged):
    found = tagged(r"N - \mathcal{N}")
    assert len(found.sympy().free_symbols) == 2
    assert found.numpy("N", r"\mathcal{N}")(3, 1) == 2
    with pytest.raises(LookupError, match="どれとも読めます"):
        tagged(r"\mathbf{N} - \mathcal{N}").numpy("N")


def test_a_name_from_python_is_only_a_name(tagged):
    found = tagged(r"\mathrm{exit}(x) + \lambda", given=[r"\mathrm{exit} : \mathbb{R} \to \mathbb{R}"])
    assert found.numpy("exit", "x", "lambda")(np.square, 3, 1) == 10
    assert found.sympy() == sp.Function("exit", real=True)(X) + sp.Symbol("lambda", real=True)


def test_a_row_that_solves_an_equation_gives_the_solution(write):
    write(r"2y = x \iff y = \frac{x}{2} \tag{1}")
    assert formula("page.md", "1").sympy() == X / 2


def test_an_unknown_key_is_answered_with_the_known_ones(write):
    write(r"\mathrm{St}(x) := x \tag{2.159}")
    with pytest.raises(LookupError, match=r"使えるのは St、2\.159 です"):
        formula("page.md", "3")


def test_a_used_page_is_read_again_once_it_is_written_or_edited(write):
    write(r"Y := 2 c \tag{1}", front="uses:\n  - used.md\n")
    assert formula("page.md", "1").sympy().free_symbols
    for value in (3, 4):
        write(f"c := {value}", name="used.md")
        assert formula("page.md", "1").sympy() == 2 * value


VECTORS = (r"\mathbf{x}, \mathbf{m} \in \mathbb{R}^D", r"A \in \mathbb{R}^{D \times D}", r"A \succ 0", r"c > 0")
A = np.array([[2.0, 1.0], [1.0, 3.0]])


def test_a_quadratic_form_is_taken_at_every_point_of_a_grid(tagged):
    form = tagged(r"(\mathbf{x} - \mathbf{m})^\top A^{-1} (\mathbf{x} - \mathbf{m}) + D \log |A|", given=VECTORS)
    grid = np.random.default_rng(0).normal(size=(4, 5, 2))
    expected = np.einsum("...i,ij,...j", grid - [1, 0], np.linalg.inv(A), grid - [1, 0]) + 2 * np.log(5)
    np.testing.assert_allclose(form.numpy("x", "m", "A")(grid, [1, 0], A), expected)


def test_a_vector_comes_back_as_one_axis(tagged):
    solution = tagged(r"(c I + A)^{-1} \mathbf{m}", given=VECTORS).numpy("c", "A", "m")
    expected = [np.linalg.solve(c * np.eye(2) + A, [1, 2]) for c in (1, 2, 3)]
    np.testing.assert_allclose(solution([1, 2, 3], A, [1, 2]), expected)
    with pytest.raises(ValueError, match="m はベクトルか行列"):
        solution(1, A, 2)


def test_a_family_of_vectors_is_passed_as_a_function(tagged):
    given = (r"N \in \mathbb{N}", r"\mathbf{u}_n \in \mathbb{R}^D")
    scatter = tagged(r"\sum_{n=1}^N \mathbf{u}_n \mathbf{u}_n^\top", given=given).numpy("N", "u_n")
    np.testing.assert_allclose(scatter(2, lambda n: A[int(n) - 1]), A.T @ A)


def test_matrices_become_sympy_matrix_symbols(tagged):
    found = tagged(r"A^{-1} \mathbf{m} + \mathbf{x}", given=VECTORS).sympy()
    size = sp.Symbol("D", real=True)
    m, x = (sp.MatrixSymbol(name, size, 1) for name in "mx")
    assert found.doit() == (sp.MatrixSymbol("A", size, size).inv() * m + x).doit()


def test_a_named_density_is_its_formula(tagged):
    density = tagged(r"\mathcal{N}(x \mid \mu, \sigma^2)", given=[r"\sigma > 0"]).numpy("x", "mu", "sigma")
    assert density(1, 0, 2) == pytest.approx(math.exp(-1 / 8) / math.sqrt(8 * math.pi))
