"""Cross-corpus speech emotion recognition: train on one corpus, recognise emotions in another.

docs/python.md lists these names. Each is imported on first use, so that `awtsl --help` does not wait for NumPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
