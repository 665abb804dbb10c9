"""The 3D pose of a hand from one photo, by search among rendered hands."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
