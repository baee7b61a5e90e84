"""Serializes an estimator object for the command, as a `python:FILE.py:NAME` learner."""

import hashlib
import io
import sys
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
from sklearn.base import clone

# Hashed into the learner's fingerprint, so any edit invalidates cached scores.
LOADER_TEMPLATE = '''\
"""The estimator of a FeatureSelector. What this file imports is part of its fingerprint."""

import pathlib
import pickle
{imports}

estimator = pickle.loads(pathlib.Path(__file__).with_name("{digest}.pickle").read_bytes())
'''

# Attributes that Python and scikit-learn add to a class lazily, or that record its source location.
IGNORED_CLASS_ATTRIBUTES = {
    "__dict__",
    "__weakref__",
    "__slotnames__",
    "_abc_impl",
    "__firstlineno__",
    "__annotations__",
}


def _is_importable(value: type | FunctionType) -> bool:
    resolved: Any = None if value.__module__ == "__main__" else sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        resolved = getattr(resolved, name, None)
    return resolved is value or value.__module__ == "builtins"


def _collect_names(code: CodeType) -> set[str]:
    return set(code.co_names).union(
        *(_collect_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    )


class _DigestPickler(cloudpickle.Pickler):
    """Writes the same bytes for an equal estimator in any process.

    A normal pickle does not: it contains random class ids, notebook cell paths, and sets in hash order.
    """

    def __init__(self, modules: set[str]) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer, protocol=4)
        # Without a memo, it does not matter which equal strings are one object.
        self.fast = True
        self._modules = modules
        self._visited: dict[int, tuple[int, object]] = {}

    def compute_digest(self, value: object) -> str:
        self.dump(value)
        return hashlib.sha256(self._buffer.getvalue()).hexdigest()[:32]

    def persistent_id(self, value: Any) -> object:
        if isinstance(value, (set, frozenset)):
            return sorted(_DigestPickler(self._modules).compute_digest(item) for item in value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames
        if isinstance(value, ModuleType):
            self._modules.add(value.__name__)
            return (value.__name__,)
        if isinstance(value, (type, FunctionType)) and _is_importable(value):
            self._modules.add(value.__module__)
            return value.__module__, value.__qualname__
        if not hasattr(value, "__dict__"):
            return None
        if id(value) in self._visited:
            return (self._visited[id(value)][0],)
        self._visited[id(value)] = len(self._visited), value
        if isinstance(value, type):
            members = {
                name: member
                for name, member in sorted(vars(value).items())
                if name not in IGNORED_CLASS_ATTRIBUTES
            }
            return value.__qualname__, value.__bases__, members
        if isinstance(value, FunctionType):
            names = sorted(_collect_names(value.__code__) & value.__globals__.keys())
            used_globals = {name: value.__globals__[name] for name in names}
            return value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, used_globals
        return None


class PickledEstimator:
    def __init__(self, estimator: object) -> None:
        self._estimator = clone(estimator, safe=False)
        self._modules: set[str] = set()

    @cached_property
    def digest(self) -> str:
        """A hash of the parameters, and of all code outside importable modules, such as a notebook's."""
        return _DigestPickler(self._modules).compute_digest(self._estimator)

    def write_learner(self, directory: Path) -> str:
        """Writes the learner's files, and returns the value for `--learner`."""
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{self.digest}.pickle").write_bytes(cloudpickle.dumps(self._estimator))
        modules = sorted(name for name in self._modules if all(map(str.isidentifier, name.split("."))))
        imports = "\n".join(f"import {name}" for name in modules)
        loader_path = directory / f"selector_{type(self._estimator).__name__}.py"
        loader_path.write_text(LOADER_TEMPLATE.format(imports=imports, digest=self.digest), encoding="utf-8")
        return f"python:{loader_path.resolve()}:estimator"
