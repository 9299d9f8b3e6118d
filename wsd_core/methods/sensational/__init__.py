"""SENSATIONAL, from "Fast max-margin clustering for unsupervised word sense disambiguation in biomedical
texts": `graph.py` builds the tree, `backbone.py` finds its core, and `method.py` cuts it.
"""
