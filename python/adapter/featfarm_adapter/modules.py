"""Imports the user's module or file."""

import sys
from functools import cache
from importlib import import_module, util
from pathlib import Path
from types import ModuleType


@cache
def load_module(source: str) -> ModuleType:
    if not source.endswith(".py"):
        return import_module(source)
    # With the file's stem as its name, it could replace an entry in sys.modules.
    spec = util.spec_from_file_location(f"_{Path(source).stem}_learner", source)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
