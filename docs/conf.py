"""How Sphinx builds the manual: ``sphinx-build -W docs site``."""

import re

project = "diskel"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
html_theme = "furo"
html_title = "diskel"
html_show_copyright = False
html_static_path = ["site.css"]
html_css_files = ["site.css"]

default_role = "code"
myst_heading_anchors = 3
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_typehints = "none"  # The docstrings give the types in words, with the shapes of arrays.
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"


def skip_inherited_text(app, what, name, member, skip, options):
    """Leave out what scikit-learn and named tuples add to a class."""
    is_scikit_learns = str(getattr(member, "__module__", "")).startswith("sklearn.")
    return is_scikit_learns or str(member.__doc__).startswith("Alias for field") or None


def hide_private_constructors(app, what, name, member, options, signature, returns):
    """A class that takes private fields is made by diskel, not by its users."""
    return ("", None) if what == "class" and re.search(r"\b_|<factory>", signature or "") else None


def list_names(app, what, name, module, options, lines):
    """Open each module with a table of its functions and classes."""
    if what == "module":
        excluded = options.get("exclude-members") or ()
        names = [one for one in getattr(module, "__all__", ()) if one not in excluded]
        if rows := [f"   {one}" for one in names if callable(getattr(module, one))]:
            lines += ["", ".. autosummary::", "   :nosignatures:", "", *rows, ""]


def setup(app):
    app.connect("autodoc-skip-member", skip_inherited_text)
    app.connect("autodoc-process-signature", hide_private_constructors, priority=400)
    app.connect("autodoc-process-docstring", list_names, priority=600)
