"""Other people's sites."""

import shutil
import subprocess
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


def test_a_git_url_installs_the_command_with_its_messages(tmp_path):
    shutil.copytree(ROOT / "scripts/kenzan", tmp_path / "origin/scripts/kenzan")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / "origin")
    commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.org commit -qm t"
    subprocess.run(commit, shell=True, cwd=tmp_path / "origin", check=True)
    site = Site(tmp_path).write({"docs/index.md": "$$c := 1$$"})
    flags = ("--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--target", "installed")
    site.python("-m", "pip", "install", *flags, f"git+{(tmp_path / 'origin').as_uri()}").check_returncode()
    done = site.python("installed/bin/kenzan", "check", "--lang", "en", PYTHONPATH=str(tmp_path / "installed"))
    assert (done.returncode, done.stdout) == (0, "pages 1, steps 1: definition 1\n")


def test_an_unwritable_user_cache_is_named(tmp_path):
    site = Site(tmp_path).write({"docs/index.md": "$x$", "file": ""})
    assert "XDG_CACHE_HOME" in site.fail(XDG_CACHE_HOME=str(tmp_path / "file/cache"))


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
