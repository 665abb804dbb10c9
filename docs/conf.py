"""How Sphinx builds the manual: ``sphinx-build -W docs site``."""

project = "diskel"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = "diskel"
html_show_copyright = False

default_role = "code"
myst_heading_anchors = 3
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"  # The docstrings give the types in words, with the shapes of arrays.
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"
# Types are words such as "Match" or "names", which more than one package defines.
suppress_warnings = ["ref.python"]


def setup(app):
    def is_scikit_learns(app, what, name, member, skip, options):
        return str(getattr(member, "__module__", "")).startswith("sklearn.") or None

    app.connect("autodoc-skip-member", is_scikit_learns)
