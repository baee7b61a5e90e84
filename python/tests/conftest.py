import os
from pathlib import Path

import pytest

COMMAND_PATH = Path(__file__).parents[2] / "dist" / "featfarm.cjs"


@pytest.fixture(autouse=True)
def isolate_environment(tmp_path, monkeypatch):
    """Puts the built command on the PATH, and the working and cache directories under `tmp_path`."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "featfarm").symlink_to(COMMAND_PATH)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
