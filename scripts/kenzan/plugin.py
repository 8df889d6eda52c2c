"""The MkDocs plugin: a thin adapter on `kenzan.site.build`, and the only module that imports MkDocs.

`on_files` does the work. The page hooks pass each page through Markdown. `on_env` comes once all pages are read and
before any is written, so it fails the build with every failure at once; `serve` shows them in the pages instead.
"""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from jinja2 import Environment
from markdown.extensions.toc import slugify_unicode
from mkdocs.config import config_options as options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import write_file

from kenzan.checking.report import Located, describe
from kenzan.site.build import Build, Workshop
from kenzan.site.math.mathjax import SetupError
from kenzan.site.math.styles import ASSETS
from kenzan.site.run.project import FIGURES, Project
from kenzan.site.templates import CompiledTemplates

log = get_plugin_logger(__name__)
CLIENT_MATH = re.compile(r"mathjax|katex", re.I)
SEARCH_DIALOG = 'data-md-component="search" role="dialog"'  # Material leaves it without a name
SEARCH_WORKER = re.compile(r"assets/javascripts/workers/search\.\w+\.min\.js")


class KenzanConfig(Config):
    figures = options.Type(str, default=FIGURES)
    notebooks = options.Type(bool, default=True)
    substring_search = options.Type(bool, default=True)
    tally = options.Type(str, default="tally.md")
    timeout = options.Type(int, default=300)


class NotebookFile(File):
    def is_documentation_page(self) -> bool:
        return True


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise PluginError(str(error)) from None


class KenzanPlugin(BasePlugin[KenzanConfig]):
    _serving = False
    _workshop: Workshop | None = None
    _build: Build

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving = command == "serve"

    def on_config(self, config: MkDocsConfig) -> None:
        if self.config.notebooks and "mkdocs-jupyter" in config.plugins:
            raise PluginError("ノートブックは kenzan が実行します。`plugins` から `mkdocs-jupyter` を外してください。")
        config.mdx_configs.setdefault("toc", {}).setdefault("slugify", slugify_unicode)
        if unneeded := [script for script in config.extra_javascript if CLIENT_MATH.search(str(script))]:
            names = "、".join(map(str, unneeded))
            log.info(f"数式はビルド時に組版するので {names} は読み込みません。arithmatex と一緒に設定から外せます。")
            config.extra_javascript = [script for script in config.extra_javascript if script not in unneeded]
        root = Path(config.config_file_path or "mkdocs.yml").resolve().parent
        project = Project(root, Path(config.docs_dir).resolve(), root / self.config.figures)
        if self._workshop is None or self._workshop.project != project:
            self.on_shutdown()
            self._workshop = Workshop(project)

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        assert self._workshop
        for file in list(files):
            if self.config.notebooks and file.src_uri.endswith(".ipynb"):
                arguments = (file.src_uri, file.src_dir, file.dest_dir, file.use_directory_urls)
                files.remove(file)
                files.append(NotebookFile(*arguments, inclusion=file.inclusion))
            elif self.config.substring_search and SEARCH_WORKER.fullmatch(file.src_uri):
                file.content_bytes = (ASSETS / "search.js").read_bytes()
        urls = {file.src_uri: file.url for file in files.documentation_pages() if self._is_authored(file, config)}
        tally = self._add_tally(files, config)
        with _without_traceback():
            self._build = Build(self._workshop, urls, tally, self.config.timeout)
            self._build.run()
        for name, svg in self._build.images.items():
            files.append(File.generated(config, name, content=svg))

    def _is_authored(self, file: File, config: MkDocsConfig) -> bool:
        shown = file.inclusion.is_in_serve() if self._serving else file.inclusion.is_included()
        return shown and file.src_dir == config.docs_dir

    def _add_tally(self, files: Files, config: MkDocsConfig) -> tuple[str, str] | None:
        if not self.config.tally:
            return None
        if self.config.tally in files.src_uris:
            raise PluginError(
                f"`{self.config.tally}` は集計ページの名前です。ページの名前か `tally` の設定を変えてください。"
            )
        files.append(tally := File.generated(config, self.config.tally, content=""))
        return tally.src_uri, tally.url

    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        self._build.compose_tally([page.file.src_uri for page in nav.pages])

    def on_page_read_source(self, /, *, page: Page, config: MkDocsConfig) -> str | None:
        return self._build.markdown.get(page.file.src_uri)

    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        own = self._build.pages.get(page.file.src_uri)
        if own is None:
            return html
        anchors = {equation.anchor for display in own.displays.values() for equation in display}
        page.present_anchor_ids = anchors | (page.present_anchor_ids or set())
        with _without_traceback():
            if isinstance(page.meta.get("title"), str):
                page.meta["title"] = own.sheet.plain(page.meta["title"])
            return self._build.decorate(own.name, html)

    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        assert self._workshop
        env.bytecode_cache = env.bytecode_cache or CompiledTemplates(self._workshop.store)
        with _without_traceback():
            self._build.finish()
        config.extra_css[:0] = [name for name in self._build.files if name.endswith(".css")]
        config.extra_javascript += [name for name in self._build.files if name.endswith(".js")]
        reports = [replace(report, path=Path(os.path.relpath(report.path))) for report in self._build.failures()]
        if failures := [
            describe(Located(report.path, finding), "ja") for report in reports for finding in report.findings
        ]:
            text = "\n\n".join([f"直すところが {len(failures)} 件あります。", *failures])
            if not self._serving:
                raise PluginError(text)
            # Under `--strict` a warning would stop the server.
            (log.info if config.strict else log.warning)(text)

    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        output = output.replace(SEARCH_DIALOG, f'{SEARCH_DIALOG} aria-label="検索"', 1)
        return self._build.fill(page.file.src_uri, output)

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        for name, data in self._build.files.items():
            write_file(data, str(Path(config.site_dir, name)))

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: object) -> None:
        assert self._workshop
        with _without_traceback():
            self._workshop.start()
        gc.freeze()  # what the first build loaded stays, and need not be searched for garbage at every rebuild
        if self._workshop.project.figures.is_dir():
            server.watch(str(self._workshop.project.figures))

    def on_shutdown(self) -> None:
        if self._workshop:
            self._workshop.close()
            self._workshop = None
