"""Track a hand in video with eigenimages, and let it work a desk lamp."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
