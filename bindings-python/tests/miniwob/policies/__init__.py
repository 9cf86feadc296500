"""The policies, a family to a file. Importing a file registers its own."""

from importlib import import_module
from pkgutil import iter_modules

from .registry import POLICIES as POLICIES

for family in iter_modules(__path__):
    import_module(f"{__name__}.{family.name}")
