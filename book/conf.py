"""The book: the lessons as stored, the manual, and the reference. `make book` builds it offline."""

import functools
import os
import re
import shutil
import sys
from pathlib import Path

import nbformat
from docutils import nodes
from sphinx.util.logging import getLogger

sys.path.insert(0, str(Path(__file__).parents[1]))
os.environ["VCLAB_CORPUS"] = "bundled"  # real voices and faces must not be published

from book.equations import mathml
from book.pages import lesson_page
from book.reference import write_reference
from book.states import Budget, Media
from vclab.support.parallel import map_processes

FULL = Budget(states=300, cpu_seconds=150)
SAMPLE = Budget(states=12, cpu_seconds=3)
SAMPLED_LESSONS = ("01", "11")

project = html_title = "vclab"
copyright = "2027, the vclab authors"
extensions = ["myst_nb", "sphinx.ext.autodoc"]
root_doc = "book/index"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "book/index.md",
    "docs/*.md",
    "notebooks/*.ipynb",
    "notebooks/assignments/*.ipynb",
    "build/api/*.rst",
]
html_theme = "furo"
html_math_renderer = "mathml"
html_extra_path = ["start/index.html"]
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
html_copy_source = False
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_output_stderr = "error"
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give shapes and units, which say more
add_module_names = False
autodoc_default_options = {"members": True}
default_role = "literal"

warn = getLogger(__name__).warning  # which fails the build


def page_of(path, media, sample):
    sampled = SAMPLE if path.name.startswith(SAMPLED_LESSONS) else None
    return lesson_page(path, media, sampled if sample else FULL)


def draw_lessons(app):
    """Draw the widgets, a lesson to each core, and have Sphinx read the pages that hold them."""
    media = Media(Path(app.outdir) / "_widgets", "../_widgets")
    shutil.rmtree(media.folder, ignore_errors=True)
    media.folder.mkdir(parents=True)
    paths = sorted(Path(app.srcdir).glob("notebooks/*.ipynb"))
    draw = functools.partial(page_of, media=media, sample=app.config.widget_sample)
    names = [f"notebooks/{path.stem}" for path in paths]
    pages = dict(zip(names, map_processes(draw, paths, "Drawing widgets"), strict=True))

    def substitute(app, name, source):
        source[0] = pages.get(name, source[0])

    app.connect("source-read", substitute)
    app.connect("env-get-outdated", lambda *_: names)


def as_mathml(display):
    def visit(translator, node):
        try:
            markup = mathml(node.astext(), display)
        except ValueError as error:
            warn(str(error), location=node)
        else:
            block = f'<div class="equation">{markup}</div>'
            translator.body.append(block if display == "block" else markup)
        raise nodes.SkipNode

    return visit, None


def refuse_stray_tex(app, doctree):
    """TeX that Markdown never took for an equation, as after a lost dollar or inside HTML."""
    verbatim = nodes.literal | nodes.literal_block | nodes.math | nodes.math_block
    for text in doctree.findall(nodes.Text):
        stray = re.search(r"\\[a-zA-Z]{2,}|\$\S*[_^]\S*\$", text)
        if stray and not isinstance(text.parent, verbatim) and "<script" not in text:
            warn(f"{stray[0]} is outside any equation", location=text.parent)


def carry_alt_text(app, doctree):
    """MyST-NB leaves out the descriptions that the notebooks store with their figures."""
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix == ".ipynb":
        outputs = [*cell.get("outputs", []) for cell in nbformat.read(path, 4).cells]
        texts = [
            one.metadata["image/png"]["alt"]
            for one in outputs
            if "image/png" in one.get("data", {})
        ]
        for image, text in zip(doctree.findall(nodes.image), texts, strict=True):
            image["alt"] = text


def setup(app):
    app.add_config_value("widget_sample", False, "")
    app.connect("builder-inited", lambda app: write_reference(Path(app.srcdir) / "build" / "api"))
    app.connect("builder-inited", draw_lessons)
    app.connect("doctree-read", carry_alt_text)
    app.connect("doctree-read", refuse_stray_tex)
    app.add_html_math_renderer("mathml", as_mathml("inline"), as_mathml("block"))
