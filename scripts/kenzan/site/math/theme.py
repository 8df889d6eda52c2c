"""What Material leaves out: a name for its search dialog, a translated 404 page, and equations in its search."""

import json
import re
from collections.abc import Iterable
from html import escape
from pathlib import Path
from urllib.parse import urljoin

from kenzan.core.diagnostic import message, say
from kenzan.site.math.page import Page
from kenzan.site.math.places import between, row_name

SEARCH_DIALOG = 'data-md-component="search" role="dialog"'
MARK = re.compile(r'<button class="(kz-mark [^"]*)" popovertarget="[^"]*"([^>]*)></button>')
ADDRESS = re.compile(r'(?<= href=")(?![a-z]+:|/)([^"#]*)')
NOT_FOUND = "<h1>404 - Not found</h1>"
NOT_FOUND_WORDS = message("overview.not-found"), message("overview.not-found-advice")


def page(html: str, language: str) -> str:
    return html.replace(SEARCH_DIALOG, f'{SEARCH_DIALOG} aria-label="{say(message("overview.search"), language)}"', 1)


def not_found(html: str, language: str) -> str:
    if language == "ja":  # the theme's own words are English
        title, advice = (say(text, language) for text in NOT_FOUND_WORDS)
        html = html.replace(NOT_FOUND, f"<h1>{title}</h1><p>{advice}</p>", 1)
    return page(html, language)


def excerpt(html: str, page: Page, url: str) -> str:
    """A formula of `page` as the page at `url` shows it. Its panels are not there, so its marks lead to the page."""

    def rebased(address: re.Match[str]) -> str:
        return between(url, urljoin("/" + page.url, address[1]).lstrip("/"))

    return ADDRESS.sub(rebased, MARK.sub(r'<a class="\1" href=""\2></a>', html))


def index_equations(site: Path, pages: Iterable[Page]) -> None:
    """Give each numbered row an entry of its own, so that a search for its number leads to it."""
    path = site / "search/search_index.json"
    if not path.exists():
        return
    index = json.loads(path.read_text("utf-8"))
    locations = {entry["location"] for entry in index["docs"]}
    for owner in pages:
        for equation in owner.numbered.values() if owner.url.removeprefix("./") in locations else ():
            location = f"{owner.url.removeprefix('./')}#{equation.anchor}"
            if location not in locations:
                title = escape(owner.sheet.say(row_name(owner, equation)), quote=False)
                index["docs"].append({"location": location, "title": title, "text": ""})
    path.write_text(json.dumps(index, ensure_ascii=False, separators=(",", ":")), "utf-8")
