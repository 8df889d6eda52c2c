"""The MkDocs plugin: a thin adapter on `kenzan.site.build`, and the only module that imports MkDocs.

`on_page_markdown` runs after every other hook, so it sees each page as it will be published, and lifts its math out.
`on_env` comes once all pages are read and before any is written: it checks them, and fails the build with every
failure at once. `serve` shows the failures in the pages instead.
"""

import gc
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click
from jinja2 import Environment
from markdown import Markdown
from mkdocs.config import config_options as options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, CombinedEvent, event_priority, get_plugin_logger
from mkdocs.structure.files import File, Files
from mkdocs.structure.nav import Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils import write_file
from mkdocs.utils.templates import TemplateContext

from kenzan.checking import documents
from kenzan.checking.pool import FEW_COLLECTIONS
from kenzan.checking.progress import Status
from kenzan.checking.project import FIGURES, JUPYTER, SNIPPETS, TAGS, Project, settings_from
from kenzan.core.diagnostic import Message, message, say
from kenzan.core.settings import Mode
from kenzan.locale import nearest_language
from kenzan.site import browser_math
from kenzan.site.build import Build, Options
from kenzan.site.math import theme
from kenzan.site.math.anchors import HeadingAnchors
from kenzan.site.math.mathjax import SetupError
from kenzan.site.math.styles import ASSETS, FOLDER
from kenzan.site.run.notebooks import download_path
from kenzan.site.templates import CompiledTemplates
from kenzan.site.workshop import Workshop
from kenzan.syntax.source import Source, load

if TYPE_CHECKING:  # a build has no use for a web server
    from mkdocs.livereload import LiveReloadServer

    from kenzan.site.watch import Watcher

log = get_plugin_logger(__name__)
SEARCH_WORKER = re.compile(r"assets/javascripts/workers/search\.\w+\.min\.js")
LAST = -200  # MkDocs's own scale ends at -100, where the blog and the tags still have hooks


class KenzanConfig(Config):
    check = options.Choice(tuple(map(str, Mode)), default="strict")
    figures = options.Type(str, default=FIGURES)
    macros = options.Type(str, default="")
    notebooks = options.Type(bool, default=True)
    packages = options.ListOfItems(options.Type(str), default=[])
    substring_search = options.Type(bool, default=True)
    symbols = options.Type(str, default="")
    tags = options.Choice(TAGS, default="none")
    tally = options.Type(str, default="tally.md")
    timeout = options.Type(int, default=300)


class NotebookFile(File):
    def is_documentation_page(self) -> bool:
        return True


class KenzanPlugin(BasePlugin[KenzanConfig]):
    _serving = _dirty = False
    _workshop: Workshop | None = None
    _watcher: "Watcher | None" = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving, self._dirty = command == "serve", dirty
        gc.set_threshold(FEW_COLLECTIONS)

    @event_priority(LAST)
    def on_config(self, config: MkDocsConfig) -> None:
        self._language = nearest_language(str(config.theme.get("language") or config.theme.locale))
        project = self._project(config)
        self._workshop = self._workshop or Workshop(project.cache, serving=self._serving)

        def convert(text: str) -> str:
            return Markdown(extensions=config.markdown_extensions, extension_configs=config.mdx_configs).convert(text)

        choices = Options(self._language, self.config.timeout, self.config.symbols, convert)
        self._build = Build(self._workshop, project, choices)
        self._sources: dict[str, Source] = {}
        others = [each for each in config.markdown_extensions if not isinstance(each, HeadingAnchors)]
        config.markdown_extensions = [*others, HeadingAnchors(self._build.slots)]  # type: ignore[list-item]

    def _project(self, config: MkDocsConfig) -> Project:
        root = Path(config.config_file_path or "mkdocs.yml").absolute().parent
        figures = Path(os.path.normpath(root / self.config.figures))
        plugins = {JUPYTER: dict(config.plugins[JUPYTER].config)} if JUPYTER in config.plugins else {}
        return Project(root, Path(config.docs_dir), figures, settings_from(self.config), self.config.notebooks, plugins)

    @event_priority(LAST)  # mkdocs-static-i18n cannot take a file that is only in memory
    def _add_generated(self, files: Files, /, *, config: MkDocsConfig) -> None:
        self._replace_browser_math(files, config)
        for file in files:
            if self.config.substring_search and SEARCH_WORKER.fullmatch(file.src_uri):
                file.content_bytes = (ASSETS / "search.js").read_bytes()
        for name in self._build.figures.images:
            files.append(File.generated(config, name, content=""))
        if self.config.tally in files.src_uris:
            raise PluginError(self._say(message("building.tally-exists", name=self.config.tally)))
        if self.config.tally:
            files.append(tally := File.generated(config, self.config.tally, content=""))
            tally.content_string = self._build.tally(tally.src_uri, tally.url)

    @event_priority(-10)  # after those that add files, and before the blog sorts them
    def _add_notebooks(self, files: Files, /, *, config: MkDocsConfig) -> None:
        for file in list(files):
            if self.config.notebooks and JUPYTER not in config.plugins and file.src_uri.lower().endswith(".ipynb"):
                arguments = (file.src_uri, file.src_dir, file.dest_dir, file.use_directory_urls)
                notebook = NotebookFile(*arguments, inclusion=file.inclusion)
                if file.generated_by:
                    notebook.content_bytes, notebook.generated_by = file.content_bytes, file.generated_by
                files.remove(file)
                files.append(notebook)

    on_files = CombinedEvent(_add_notebooks, _add_generated)

    def _replace_browser_math(self, files: Files, config: MkDocsConfig) -> None:
        local = filter(None, (files.get_file_from_path(str(script)) for script in config.extra_javascript))
        scripts = {file.src_uri: file.content_bytes for file in local}
        if folder := config.theme.custom_dir:
            scripts |= {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*.html")}
        for name, script in scripts.items():
            if advice := browser_math.advice(name, script.decode("utf-8", "replace"), self._build.project.settings):
                self._warn(self._say(advice), config)
        if unneeded := [script for script in config.extra_javascript if browser_math.LIBRARY.search(str(script))]:
            log.info(self._say(message("building.scripts-left-out", names=tuple(map(str, unneeded)))))
            config.extra_javascript = [script for script in config.extra_javascript if script not in unneeded]

    @event_priority(LAST)
    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        self._reading_order = [page.file.src_uri for page in nav.pages]
        if self.config.symbols and self.config.symbols not in files.src_uris:
            self._warn(self._say(message("building.no-symbols-page", name=self.config.symbols)), config)
        if self._dirty:  # an unchanged page still depends on those that it uses and refers to
            for file in files.documentation_pages():
                Path(file.abs_dest_path).unlink(missing_ok=True)

    @event_priority(LAST)
    def on_pre_page(self, page: Page, /, *, config: MkDocsConfig, files: Files) -> None:
        file, project = page.file, self._build.project
        if file.src_uri == self.config.tally:
            return
        source = self._read(file)
        is_notebook = bool(source.notebook) or file.src_uri.lower().endswith((".ipynb", ".py"))
        if is_notebook and not project.notebooks:
            self._build.only_checked.append(source)
            return
        if is_notebook:
            vars(page).pop("render", None)  # that of mkdocs-jupyter, which would leave the math to the browser
        body = self._lift_notebook(page, source) if source.notebook else source.text[source.body :]
        if not source.notebook:
            self._sources[file.src_uri] = source
        _set_text(file, f"{source.text[: source.body].strip()}\n{body}".lstrip("\n"))

    def _read(self, file: File) -> Source:
        project = self._build.project
        path = project.docs / file.src_uri
        try:
            return documents.from_memory(path, file.content_string, project)
        except (OSError, ValueError):
            faulty = load(Path(file.abs_src_path or path), project.settings)
            return replace(faulty, path=path)

    def _lift_notebook(self, page: Page, source: Source) -> str:
        file, project = page.file, self._build.project
        if page.title is None and project.plugins.get(JUPYTER, {}).get("ignore_h1_titles"):
            page.title = file.name.replace("-", " ").replace("_", " ").capitalize()
        metadata = json.loads(file.content_string).get("metadata") if file.src_uri.endswith(".ipynb") else None
        download = download_path(project, file.src_uri, file.dest_uri)
        with self._without_traceback():
            return self._build.lift_notebook(file.src_uri, file.url, source, metadata or {}, download)

    @event_priority(LAST)
    def on_page_markdown(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        name = page.file.src_uri
        with self._without_traceback():
            if source := self._sources.get(name):
                if SNIPPETS in config.markdown_extensions:
                    markdown = documents.included(markdown, config.mdx_configs.get(SNIPPETS, {}))
                if not source.fault:
                    source = documents.with_body(documents.with_meta(source, page.meta), markdown)
                markdown = self._build.lift(name, page.file.url, source)
            if (draft := self._build.drafts.get(name)) and isinstance(page.meta.get("title"), str):
                page.meta["title"] = draft.page.sheet.title(page.meta["title"])
        return markdown

    @event_priority(LAST)
    def on_env(self, env: Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        assert self._workshop
        env.bytecode_cache = env.bytecode_cache or CompiledTemplates(self._workshop.store)
        build = self._build
        pages = {file.src_uri: file.page for file in files if file.page and file.src_uri in build.drafts}
        status = Status(self._language, shown=log.isEnabledFor(logging.INFO))
        with self._without_traceback(), closing(status):
            build.complete({name: page.content or "" for name, page in pages.items()}, self._reading_order, status)
        for name, page in pages.items():
            page.content = build.drafts[name].html
            anchors = {equation.anchor for equation in build.drafts[name].page.equations}
            page.present_anchor_ids = anchors | (page.present_anchor_ids or set())
        for name, svg in build.figures.images.items():
            files.src_uris[name].content_string = svg
        # A plugin may build again with the same configuration, in another language.
        config.extra_css = [*_ending(build.files, ".css"), *(css for css in config.extra_css if FOLDER not in css)]
        scripts = [script for script in config.extra_javascript if FOLDER not in str(script)]
        config.extra_javascript = [*scripts, *_ending(build.files, ".js")]
        if self._watcher:
            self._watcher.follow(build)
        self._report(config)

    def _report(self, config: MkDocsConfig) -> None:
        warnings, failures = self._build.told(everything=log.isEnabledFor(logging.DEBUG))
        for warning in warnings:
            self._warn(warning, config)
        if failures and not self._serving:
            raise PluginError(failures)
        if failures:
            self._warn(failures, config)

    def _warn(self, text: str, config: MkDocsConfig) -> None:
        if self._serving and config.strict:
            click.echo(text, err=True)  # a warning in the log would stop the server
        else:
            log.warning(text)

    @event_priority(LAST)
    def on_page_context(
        self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation
    ) -> None:
        for excerpt in dict(context).get("posts") or ():  # type: ignore[attr-defined]
            if isinstance(excerpt, Page) and excerpt.file.src_uri in self._build.drafts:
                excerpt.content = self._build.excerpt(excerpt.file.src_uri, excerpt.content or "", page.url)

    @event_priority(100)  # before those that minify the page or rewrite its links
    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        return self._build.fill(page.file.src_uri, output)

    def on_post_template(self, output_content: str, /, *, template_name: str, config: MkDocsConfig) -> str:
        return theme.not_found(output_content, self._language) if template_name == "404.html" else output_content

    @event_priority(-50)  # after the search index is written
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        for name, data in self._build.files.items():
            write_file(data, str(Path(config.site_dir, name)))
        theme.index_equations(Path(config.site_dir), [draft.page for draft in self._build.drafts.values()])

    def on_serve(self, server: "LiveReloadServer", /, *, config: MkDocsConfig, builder: object) -> None:
        from kenzan.site.watch import Watcher

        assert self._workshop
        with self._without_traceback():
            self._workshop.start()
        gc.freeze()  # what the first build loaded stays, and need not be searched for garbage at every rebuild
        self._watcher = Watcher(self._workshop, self._build, server.observer)

    def on_shutdown(self) -> None:
        for part in filter(None, [self._watcher, self._workshop]):
            part.close()
        self._watcher = self._workshop = None
        gc.freeze()  # or Python searches all that the build made for garbage on its way out

    def _say(self, what: Message) -> str:
        return say(what, self._language)

    @contextmanager
    def _without_traceback(self) -> Iterator[None]:
        try:
            yield
        except SetupError as error:
            raise PluginError(self._say(error.args[0])) from None


def _ending(names: Iterable[str], suffix: str) -> list[str]:
    return [name for name in names if name.endswith(suffix)]


def _set_text(file: File, text: str) -> None:
    """Other plugins still need to know which file the page came from."""
    path = file.abs_src_path
    file.content_string = text
    file.abs_src_path = path
