"""The book: the lessons as stored, the manual, and the reference. `make book` builds it offline."""

import pkgutil
from importlib import import_module
from pathlib import Path

import nbformat
from docutils import nodes
from latex2mathml.converter import convert

HERE = Path(__file__).parent
LAYERS = ("systems", "algorithms", "speech", "corpora", "evaluation", "experiments", "display")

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
    "build/api/*.rst",
]
html_theme = "furo"
html_math_renderer = "mathml"
html_extra_path = ["start/index.html"]
html_static_path = ["static"]
html_css_files = ["book.css"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_output_stderr = "error"
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # the docstrings give shapes and units, which say more
add_module_names = False
autodoc_default_options = {"members": True}
default_role = "literal"


def write_reference(app):
    """One page for each layer, with every module in it."""
    folder = HERE.parent / "build" / "api"
    folder.mkdir(parents=True, exist_ok=True)
    for layer in LAYERS:
        package = import_module(f"vclab.{layer}")
        names = [one.name for one in pkgutil.walk_packages(package.__path__, f"vclab.{layer}.")]
        parts = [f"vclab.{layer}\n{'=' * 40}\n\n{package.__doc__}\n"]
        parts += [
            f"{name.split('.', 2)[2]}\n{'-' * 40}\n\n.. automodule:: {name}\n" for name in names
        ]
        (folder / f"{layer}.rst").write_text("\n".join(parts), "utf-8")


def as_mathml(display):
    """Browsers draw MathML themselves, so equations need no script from the network."""

    def visit(translator, node):
        markup = convert(node.astext(), display=display)
        wide = f'<div style="overflow-x:auto;margin:1em 0">{markup}</div>'
        translator.body.append(wide if display == "block" else markup)
        raise nodes.SkipNode

    return visit, None


def carry_alt_text(app, doctree):
    """MyST-NB leaves out the descriptions that the notebooks store with their figures."""
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix == ".ipynb":
        outputs = [one for cell in nbformat.read(path, 4).cells for one in cell.get("outputs", [])]
        texts = [
            one.metadata["image/png"]["alt"]
            for one in outputs
            if "image/png" in one.get("data", {})
        ]
        for image, text in zip(doctree.findall(nodes.image), texts, strict=True):
            image["alt"] = text


def setup(app):
    app.connect("builder-inited", write_reference)
    app.connect("doctree-read", carry_alt_text)
    app.add_html_math_renderer("mathml", as_mathml("inline"), as_mathml("block"))
