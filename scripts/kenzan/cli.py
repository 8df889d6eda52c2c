"""The `kenzan` command."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from kenzan.checking import report
from kenzan.checking.checker import Checker
from kenzan.checking.documents import Documents
from kenzan.checking.pool import FEW_COLLECTIONS
from kenzan.checking.progress import Status
from kenzan.checking.project import ConfigError, nearest
from kenzan.checking.selection import Selection, is_page
from kenzan.core.diagnostic import Message, message
from kenzan.core.settings import Explain, Mode
from kenzan.locale import LANGUAGES, user_language
from kenzan.syntax.uses import absolute

CACHE = Path(".cache/kenzan")
NAMED = 5  # of the files that are skipped
HELP = {
    "main": message("command.help-main"),
    "check": message("command.help-check"),
    "help": message("command.help-help"),
    "version": message("command.help-version"),
    "lang": message("command.help-lang"),
    "style": message("command.help-format"),
    "no_cache": message("command.help-no-cache"),
    "audit": message("command.help-audit"),
    "everything": message("command.help-all"),
    "affected": message("command.help-affected"),
}


def _set_language(context: click.Context, _: click.Parameter, language: str | None) -> None:
    if language:
        os.environ["LANGUAGE"] = language


def _show_help(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    """The help is worded only now, when the language is known."""
    if not wanted:
        return
    for command in (main, check):
        command.help = str(HELP[str(command.name)])
        for option in command.params:
            if isinstance(option, click.Option):
                option.help = str(HELP[str(option.name)])
    click.echo(context.get_help())
    context.exit()


LANG = click.option("--lang", type=click.Choice(LANGUAGES), is_eager=True, expose_value=False, callback=_set_language)
HELP_FLAG = click.option("-h", "--help", is_flag=True, expose_value=False, callback=_show_help)


@click.group(invoke_without_command=True)
@click.version_option(package_name="kenzan", message="kenzan %(version)s")
@LANG
@HELP_FLAG
@click.pass_context
def main(context: click.Context) -> None:
    _show_help(context, main.params[0], not context.invoked_subcommand)


@main.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--format", "style", type=click.Choice(["text", "json", "github"]), default="text")
@click.option("--no-cache", is_flag=True)
@click.option("--audit", is_flag=True)
@click.option("--all", "everything", is_flag=True)
@click.option("--affected", is_flag=True)
@LANG
@HELP_FLAG
def check(paths: tuple[Path, ...], style: str, no_cache: bool, audit: bool, everything: bool, affected: bool) -> None:
    gc.set_threshold(FEW_COLLECTIONS)
    documents, language = Documents(), user_language()
    explain = Explain.NEEDS if style == "json" else Explain.NOTHING
    try:
        pages = _select(paths, documents, affected=affected)
        with Checker(None if no_cache else CACHE) as checker, closing(Status(language)) as status:
            mode = Mode.AUDIT if audit else None
            reports = checker.check(pages, status.checking, explain=explain, documents=documents, mode=mode)
    except ConfigError as error:
        raise _misuse(error.args[0]) from None
    shown = [each for found in reports for each in report.to_show(found, documents(found.path))]
    if style == "json":
        click.echo(report.as_json(reports, language))
    elif style == "github":
        click.echo(report.as_annotations(reports, shown, language))
    else:
        guessed = [found for found in reports if audit and not documents(found.path).givens]
        blocks = [*report.inferred_givens(guessed, language), *report.blocks(shown, language, everything=everything)]
        click.echo("\n\n".join([*blocks, *report.advice(reports, language), report.summary(reports, language)]))
    gc.freeze()  # or Python searches all that was read for garbage on its way out
    sys.exit(1 if any(found.failures for found in reports) else 0)


def _misuse(what: Message) -> click.UsageError:
    return click.UsageError(str(what))


def _select(paths: Sequence[Path], documents: Documents, *, affected: bool) -> list[Path]:
    selection = Selection(documents)
    if affected:
        selection.add_affected(paths)
    else:
        for path in paths or [_default_folder()]:
            _add(selection, path)
    if skipped := [str(path) for path in dict.fromkeys(selection.unpublished)]:
        names = (*skipped[:NAMED], "…") if len(skipped) > NAMED else tuple(skipped)
        click.echo(message("command.skipped", count=len(skipped), names=names), err=True)
    if writers := selection.page_writers():
        click.echo(message("command.only-in-a-build", names=tuple(writers)), err=True)
    return list({absolute(page): page for page in selection.pages}.values())


def _default_folder() -> Path:
    project = nearest(Path())
    return Path(os.path.relpath(project.docs)) if project else Path("docs")


def _add(selection: Selection, path: Path) -> None:
    known = len(selection.pages)
    if not path.exists():
        raise _misuse(message("command.no-such-path", path=str(path)))
    if path.is_dir():
        selection.add_folder(path)
    elif is_page(path):
        selection.pages.append(path)
    else:
        raise _misuse(message("command.not-a-page", path=str(path)))
    if len(selection.pages) == known:
        raise _misuse(message("command.no-pages", path=str(path)))
