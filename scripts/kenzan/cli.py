"""The `kenzan` command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from kenzan.checking.cache import Progress
from kenzan.checking.checker import Checker
from kenzan.checking.report import AUDIT_FORMATS, FORMATS
from kenzan.core.verdict import Verdict

SUFFIXES = (".md", ".ipynb")
CACHE = Path(".cache/kenzan")
BAR = 30


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kenzan", message="kenzan %(version)s", help="版を表示します。")
@click.help_option("-h", "--help", help="この説明を表示します。")
def main() -> None:
    """読者が見る LaTeX を、そのまま検算します。"""


@main.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--format", "style", type=click.Choice(list(FORMATS)), default="text", help="出力の形式（既定は text）。")
@click.option("--no-cache", is_flag=True, help="キャッシュを読みも書きもしません。")
@click.option("--audit", is_flag=True, help="前提の書かれていないノートを、前提を推定して検算します。")
@click.help_option("-h", "--help", help="この説明を表示します。")
def check(paths: tuple[Path, ...], style: str, no_cache: bool, audit: bool) -> None:
    """ページの式変形を 1 行ずつ検算します。

    PATHS は .md と .ipynb のファイルか、それを含むフォルダーです（既定は docs/）。
    終了コードは、すべて通れば 0、通らない行があれば 1、呼び出し方の誤りは 2 です。
    --audit では、反例のある行があるときだけ 1 になります。
    """
    pages = list(dict.fromkeys(page for path in paths or (Path("docs"),) for page in _pages(path)))
    with Checker(None if no_cache else CACHE) as checker, _progress_bar() as progress:
        reports = checker.audit(pages, progress) if audit else checker.check(pages, progress)
    failures = [(report, finding) for report in reports for finding in report.failures]
    shown = [each for each in failures if not audit or each[1].outcome.verdict != Verdict.UNKNOWN]
    click.echo((AUDIT_FORMATS if audit else FORMATS)[style](reports, shown))
    sys.exit(any(not audit or finding.outcome.verdict == Verdict.REFUTED for _, finding in shown))


def _pages(path: Path) -> list[Path]:
    if not path.exists():
        raise click.UsageError(f"{path} がありません。検算するファイルかフォルダーを指定してください。")
    if not path.is_dir():
        if path.suffix.lower() not in SUFFIXES:
            raise click.UsageError(f"{path} は検算できません。拡張子が .md か .ipynb のファイルを指定してください。")
        return [path]
    found = sorted(page for page in path.rglob("*") if page.suffix.lower() in SUFFIXES and page.is_file())
    found = [
        page
        for page in found
        if not any(part[0] == "." or part == "node_modules" for part in page.relative_to(path).parts)
    ]
    if not found:
        raise click.UsageError(f"{path} に .md も .ipynb もありません。ページのあるフォルダーを指定してください。")
    return found


@contextmanager
def _progress_bar() -> Iterator[Progress | None]:
    def draw(done: int, total: int) -> None:
        click.echo(f"\r検算中 [{'#' * (BAR * done // total):{BAR}}] {done}/{total}", nl=False, err=True)

    try:
        yield draw if sys.stderr.isatty() else None
    finally:
        if sys.stderr.isatty():
            click.echo("\r\033[K", nl=False, err=True)
