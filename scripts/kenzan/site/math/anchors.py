"""Every heading answers to two ids: the one that the site gives it without this plugin, and one that keeps its letters.

Markdown's own id drops whatever is not ASCII, so that Japanese headings become `_1`, `_2`; and it would see a
formula's plain text, not the TeX that it saw before the plugin was switched on.
"""

import re
from html import unescape
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.extensions import toc
from markdown.treeprocessors import Treeprocessor

from kenzan.site.math.slots import Slots
from kenzan.site.prose import JAPANESE

HEADING = re.compile("h[1-6]")
BEFORE_TOC = 5.5  # and after attr_list, which sets the author's own ids


class HeadingAnchors(Extension):
    def __init__(self, slots: Slots) -> None:
        super().__init__()
        self._slots = slots

    def __deepcopy__(self, _: object) -> "HeadingAnchors":
        return self  # a plugin that copies the configuration still has this build's slots

    def extendMarkdown(self, md: Markdown) -> None:
        md.treeprocessors.register(_Namer(md, self._slots), "kenzan-anchors", BEFORE_TOC)


class _Namer(Treeprocessor):
    def __init__(self, md: Markdown, slots: Slots) -> None:
        super().__init__(md)
        self._slots = slots

    def run(self, root: Element) -> None:
        contents = self.md.treeprocessors["toc"]
        assert isinstance(contents, toc.TocTreeprocessor)
        with_letters = toc.slugify_unicode if contents.slugify is toc.slugify else contents.slugify
        own_ids = {element.attrib["id"] for element in root.iter() if "id" in element.attrib}
        readable_ids = set(own_ids)
        named = []
        for heading in root.iter():
            if HEADING.fullmatch(str(heading.tag)) and "id" not in heading.attrib:
                html = toc.render_inner_html(toc.remove_fnrefs(heading), self.md)
                own = toc.unique(contents.slugify(_text(self._slots.as_typed(html)), contents.sep), own_ids)
                readable = toc.unique(with_letters(_text(html), contents.sep), readable_ids)
                named.append((heading, own, readable))
        for heading, own, readable in named:
            if readable in own_ids:
                heading.set("id", own)
            elif re.search(JAPANESE, readable):
                _name(heading, readable, own)
            else:
                _name(heading, own, readable)


def _text(html: str) -> str:
    return unescape(toc.strip_tags(html))


def _name(heading: Element, shown: str, other: str) -> None:
    heading.set("id", shown)
    anchor = Element("span", {"id": other, "class": "kz-anchor"})
    anchor.tail, heading.text = heading.text, None
    heading.insert(0, anchor)
