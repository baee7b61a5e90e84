"""The temporary store of a FeatureSelector whose `store` is None."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ._command import InputError


@contextmanager
def open_temporary_store(fit_hash: str, temp_directory: Path) -> Iterator[Path]:
    """Yields a store path in the user's cache directory.

    The store is deleted afterwards, unless the fit is interrupted or fails for a reason other than its input,
    so that a fit with the same `fit_hash` can resume.
    """
    with ExitStack() as stack:
        try:
            cache_directory = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            store_directory = cache_directory / "featfarm" / fit_hash
            store_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock_fd = os.open(store_directory, os.O_RDONLY)
            stack.callback(os.close, lock_fd)
            fcntl.flock(lock_fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The fit that held the lock may have removed the directory since it was opened.
            store_directory.stat()
        except OSError:
            # The cache directory is not writable, or an identical fit holds the lock, as in a grid search.
            store_directory = temp_directory / "store"
            store_directory.mkdir()
        try:
            yield store_directory / "featfarm.db"
        except InputError:
            shutil.rmtree(store_directory)
            raise
        shutil.rmtree(store_directory)
