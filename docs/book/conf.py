"""Sphinx settings. `experiments/publishing/book.py` gathers the pages and builds them."""

project = "varest"
html_title = "varest"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinxcontrib.katex"]

nb_execution_mode = "off"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
nb_render_markdown_format = "myst"
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_use_legacy_class_based = True
autodoc_class_signature = "separated"
autodoc_default_options = {"exclude-members": "__init__, __new__"}
napoleon_use_ivar = True
napoleon_attr_annotations = False
default_role = "literal"

html_theme = "furo"
html_static_path = ["static"]
html_extra_path = ["provenance.json"]
html_css_files = ["book.css"]
html_show_search_summary = False  # browsers refuse to fetch summaries from files
html_show_copyright = html_show_sourcelink = html_copy_source = False
katex_css_path = "katex/katex.min.css"
