"""Every message has a code, and every code has a wording in both languages."""

import ast
import re
from pathlib import Path

import polib
import pytest

import kenzan
from kenzan.core.diagnostic import message, say
from kenzan.locale import FOLDER, LANGUAGES, nearest_language

SOURCES = {path: ast.parse(path.read_text("utf-8")) for path in Path(kenzan.__file__).parent.rglob("*.py")}
STRINGS = [
    (path, node.value)
    for path, tree in SOURCES.items()
    for node in ast.walk(tree)
    if isinstance(node, ast.Constant) and isinstance(node.value, str)
]
WORDINGS = {
    language: {entry.msgid: entry.msgstr for path in (FOLDER / language).glob("*.po") for entry in polib.pofile(path)}
    for language in LANGUAGES
}
JAPANESE = re.compile("[ぁ-んァ-ヶ一-龠]")


def placeholders(text):
    return set(re.findall(r"%\((\w+)\)", text))


def calls():
    """Each code that is written out in a call, with the arguments that it is given."""
    for tree in SOURCES.values():
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            position = {"message": 0, "Fault": 1}.get(getattr(call.func, "id", ""))
            if position is not None and isinstance(code := call.args[position], ast.Constant):
                yield code.value, {keyword.arg for keyword in call.keywords}


def test_both_languages_have_the_same_messages_with_the_same_arguments():
    japanese, english = ({code: placeholders(text) for code, text in WORDINGS[each].items()} for each in LANGUAGES)
    assert japanese == english


def test_every_code_has_a_wording_that_its_arguments_fill():
    worded = WORDINGS["en"]
    wrong = [
        code
        for code, given in calls()
        if code not in worded or not (None in given or placeholders(worded[code]) <= given)
    ]
    assert wrong == []


def test_every_wording_is_used():
    assert sorted(WORDINGS["en"].keys() - {text for _, text in STRINGS}) == []


def test_no_japanese_sentence_is_left_in_the_code():
    assert [
        (path.name, text)
        for path, text in STRINGS
        if JAPANESE.search(text) and re.search("(ます|せん|さい|です)", text) and "|" not in text
    ] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_wording_can_be_filled(language):
    for code, text in WORDINGS[language].items():
        said = say(message(code, **dict.fromkeys(placeholders(text), "X")), language)
        assert said and said != code and "%(" not in said


def test_arguments_are_worded_in_the_same_language():
    lines = (message("audit.line", line=3), message("audit.line", line=5))
    nested = message("audit.resting", grounds=lines, verdict="$100%$")
    assert say(nested, "en") == "Assuming the equation on line 3, the equation on line 5: $100%$"
    assert say(nested, "ja") == "3 行目の式、5 行目の式を前提としました。$100%$"


@pytest.mark.parametrize(("tag", "language"), [("ja_JP.UTF-8", "ja"), ("C.UTF-8", "ja"), ("", "ja"), ("de_DE", "en")])
def test_the_nearest_language(tag, language):
    assert nearest_language(tag) == language
