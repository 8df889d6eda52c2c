import os

import pytest

from kenzan.check import Checker

os.environ["LANGUAGE"] = "ja"  # whatever the locale of the machine


@pytest.fixture(scope="module")
def checker():
    with Checker(None) as running:
        yield running


@pytest.fixture
def check(checker, tmp_path):
    """The findings on a page with this text, or these bytes."""

    def findings(content, name="page.md"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return checker.check([tmp_path / name])[0].findings

    return findings
