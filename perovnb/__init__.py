"""Kernel density estimation and Dempster-Shafer fusion, applied to perovskites."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
