"""Other people's sites."""

import zipfile

from sites import ROOT, Site

PAGE = "# Notes\n\nFor $x$, see \\eqref{1}.\n\n$$x + x = 2x \\tag{1}$$"


def test_the_wheel_alone_serves_a_new_site(tmp_path):
    config = "site_name: new\ntheme: material\nplugins: [kenzan]"
    site = Site(tmp_path).write({"mkdocs.yml": config, "docs/index.md": PAGE})
    site.python("-m", "hatchling", "build", "-t", "wheel", "-d", str(tmp_path), folder=str(ROOT)).check_returncode()
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(wheel := tmp_path / "wheel")
    assert str(wheel) in site.python("-c", "import kenzan; print(kenzan)", PYTHONPATH=str(wheel)).stdout
    site.build(PYTHONPATH=str(wheel))
    page = site.page()
    assert page.select(".kz-proved.kz-mark")
    assets = [
        node.get("href") or node["src"] for node in page.select("[href*='assets/kenzan'], [src*='assets/kenzan']")
    ]
    assert [(tmp_path / "site" / name).is_file() for name in assets] == [True] * 5


def test_an_arithmatex_setting_may_stay(tmp_path):
    config = """
        site_name: old
        theme: material
        use_directory_urls: false
        plugins: [search, kenzan: {tally: ""}]
        markdown_extensions: [pymdownx.arithmatex: {generic: true}]
        extra_javascript: [javascripts/mathjax.js, own.js]
    """
    site = Site(tmp_path).write({"mkdocs.yml": config, "docs/index.md": "式 (1)", "docs/a/b.md": PAGE})
    assert "javascripts/mathjax.js" in site.build()
    html = (tmp_path / "site/a/b.html").read_text("utf-8")
    assert [word in html for word in ("kz-proved", "own.js", "arithmatex", "mathjax.js")] == [True, True, False, False]
    assert site.page().select_one(".kz-ref")["href"] == "a/b.html#eq-1"
    assert not (tmp_path / "site/tally.html").exists()


def test_the_tally_follows_the_navigation(tmp_path):
    config = "{site_name: order, theme: material, plugins: [kenzan], nav: [b.md, a.md]}"
    site = Site(tmp_path).write({"mkdocs.yml": config, **{f"docs/{name}.md": "$$1 + 1 = 2$$" for name in "abc"}})
    site.build()
    assert [link["href"] for link in site.page("tally").select(".kz-table a")] == ["../b/", "../a/", "../c/"]


def test_an_edited_template_is_compiled_again(tmp_path):
    config = "{site_name: own, theme: {name: material, custom_dir: own}, plugins: [kenzan]}"
    template = '{% extends "base.html" %}{% block announce %}first{% endblock %}'
    site = Site(tmp_path).write({"mkdocs.yml": config, "docs/index.md": "# Notes", "own/main.html": template})
    site.build()
    site.edit("own/main.html", "first", "second")
    site.build()
    assert site.page().select_one(".md-banner").text.strip() == "second"
