"""Hashes the user's code and the versions of the packages that it imports.

The code is parsed rather than imported, because importing scikit-learn would add a second to every run.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import machinery, metadata, util
from pathlib import Path

from .channel import Message
from .modules import load_module

# The adapter uses these packages, whatever the estimator imports.
ADAPTER_PACKAGES = ("numpy", "scipy", "scikit-learn")
MODULE_SUFFIXES = (".py", *machinery.EXTENSION_SUFFIXES)

get_distributions_by_module = cache(metadata.packages_distributions)


def find_distribution(name: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)


def is_release(distribution: metadata.Distribution, path: Path) -> bool:
    """Whether the version identifies the code at `path`. It does not for an install from source."""
    is_conda = (distribution.read_text("INSTALLER") or "").strip() == "conda"
    is_from_source = re.search('"(dir|vcs)_info"', distribution.read_text("direct_url.json") or "")
    is_checkout = distribution.read_text("SOURCES.txt") and not path.parent.name.endswith("-packages")
    is_same_location = path.parent == Path(str(distribution.locate_file("")))
    return is_same_location and (is_conda or not (is_from_source or is_checkout))


def find_releases(module: str, path: Path) -> list[str]:
    """The released packages that provide `module`. Scanning all distributions is slow, so it comes last."""
    likely_name = "scikit-learn" if module == "sklearn" else module
    is_installed = any(path.parent.glob("*-info"))
    names = (
        [likely_name]
        if find_distribution(likely_name) or not is_installed
        else get_distributions_by_module().get(module, [])
    )
    return [
        name for name in names if (distribution := find_distribution(name)) and is_release(distribution, path)
    ]


def find_imports(statement: ast.AST, package: str) -> Iterator[str]:
    """The modules that a statement may import."""
    if isinstance(statement, ast.Import):
        yield from (alias.name for alias in statement.names)
    elif isinstance(statement, ast.ImportFrom) and statement.level <= len(package.split(".")) * bool(package):
        base = util.resolve_name("." * statement.level + (statement.module or ""), package)
        yield from (f"{base}.{alias.name}" for alias in statement.names)


class Fingerprint:
    def __init__(self) -> None:
        self.parts = {"python": f"{sys.version_info.major}.{sys.version_info.minor}"}
        self.missing_modules: list[str] = []
        self.modifies_sys_path = False
        self._visited_modules: set[str] = set()

    def add_package(self, name: str) -> None:
        """Adds a package's version, and recursively its requirements that have no environment marker."""
        key = "package " + re.sub(r"[-_.]+", "-", name).lower()
        distribution = None if key in self.parts else find_distribution(name)
        if distribution:
            self.parts[key] = distribution.version
            for requirement in distribution.requires or []:
                if ";" not in requirement:
                    self.add_package(re.split(r"[^\w.-]", requirement)[0])

    def add_file(self, module: str, path: Path, is_required: bool) -> None:
        """Adds a file's hash and its imports. Only a top-level import counts as required."""
        if f"module {module}" in self.parts:
            return
        contents = path.read_bytes()
        self.parts[f"module {module}"] = hashlib.sha256(contents).hexdigest()
        if path.suffix != ".py":
            return
        self.modifies_sys_path |= b"sys.path" in contents
        package = module if path.name == "__init__.py" else module.rpartition(".")[0]
        try:
            tree = ast.parse(contents, path)
        except SyntaxError:
            if is_required:
                raise
            return
        for statement in ast.walk(tree):
            for imported in find_imports(statement, package):
                self.add_module(imported, is_required and statement in tree.body)

    def add_module(self, module: str, is_required: bool) -> None:
        top_level, *submodules = module.split(".")
        if top_level in sys.stdlib_module_names or top_level == "__main__" or module in self._visited_modules:
            return
        self._visited_modules.add(module)
        spec = util.find_spec(top_level)
        if spec is None:
            if is_required:
                self.missing_modules.append(top_level)
            return
        search_paths = [Path(path) for path in spec.submodule_search_locations or [spec.origin or top_level]]
        releases = find_releases(top_level, search_paths[0])
        for release in releases:
            self.add_package(release)
        if releases:
            return
        if spec.origin and Path(spec.origin).is_file():
            self.add_file(top_level, Path(spec.origin), is_required)
        for depth, part in enumerate(submodules, 1):
            name = ".".join([top_level, *submodules[:depth]])
            files = [path / part / "__init__.py" for path in search_paths]
            files += [path / (part + suffix) for path in search_paths for suffix in MODULE_SUFFIXES]
            if file := next(filter(Path.is_file, files), None):
                self.add_file(name, file, is_required)
            search_paths = [path / part for path in search_paths]


def compute_fingerprint(source: str, is_loaded: bool = False) -> str:
    fingerprint = Fingerprint()
    fingerprint.add_module("numpy", True)
    for package in ADAPTER_PACKAGES:
        fingerprint.add_package(package)
    if source.endswith(".py"):
        fingerprint.add_file("__main__", Path(source), True)
    else:
        fingerprint.add_module(source, True)
    if fingerprint.modifies_sys_path and not is_loaded:
        # Only running the code reveals the modified sys.path. The first fit reports any exception.
        with suppress(Exception):
            load_module(source)
        return compute_fingerprint(source, True)
    if fingerprint.missing_modules:
        raise ModuleNotFoundError(name=fingerprint.missing_modules[0])
    return hashlib.sha256(repr(sorted(fingerprint.parts.items())).encode()).hexdigest()


def create_fingerprint_reply(source: str) -> Message:
    """The fingerprint of the module or file `source`, or else the error that prevents its import."""
    try:
        return {"fingerprint": compute_fingerprint(source)}
    except ModuleNotFoundError as error:
        return {"error": f"{sys.executable} has no module named {error.name}", "isMachineError": True}
    except SyntaxError as error:
        return {"error": f"{error.filename}:{error.lineno}: {error.msg}"}
