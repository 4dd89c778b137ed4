"""Checks of the reports with the real tools: pandas, DuckDB, GNU parallel and Chromium."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs bash in an empty folder, with the debug build on PATH, and returns its output."""
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    monkeypatch.setenv("PATH", f"{target / 'debug'}:{os.environ['PATH']}")
    monkeypatch.setenv("PUZZLEFUZZ_CACHE", str(target / "tmp/cache"))
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")

    def run(script, status=0):
        done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def blocks():
    """Returns the code blocks of one language in a page of the docs."""

    def find(page, language):
        found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
        assert found
        return found

    return find
