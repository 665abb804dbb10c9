"""Shapes in scikit-learn: a classifier, and a transformer to vectors.

A class's log odds add up two kinds of evidence: a regression on a shape's `features`, and the `voting` of its nearest
examples. `training` learns their weights as a `model`, and `predicting` applies that. `fitted` joins the two, and
`estimator` gives it scikit-learn's interface.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
