from contextlib import closing

import pytest

from kenzan.site.math.mathjax import MathJax


@pytest.fixture(scope="session")
def mathjax():
    with closing(MathJax()) as running:
        yield running
