"""Exported packages against the real problemtools and BAPCtools, from package-requirements.txt."""

import os
import re
import shutil
from pathlib import Path

import pytest

PUZZLE = """
name = "pair_sum"
reference = "right.c"
input = "n:2..100"
time_limit = "1s"
checker = "checker.c"
validator = "validator.c"
[expect]
"wrong.c" = "WA"
"""
# Any two positive numbers with the sum n are right.
PROGRAMS = {
    "right.c": 'int n; scanf("%d", &n); printf("1 %d\\n", n - 1);',
    "wrong.c": 'int n; scanf("%d", &n); printf("%d %d\\n", n / 2, n / 2);',
    "validator.c": 'int n; return scanf("%d", &n) != 1 || n == 13;',
    "checker.c": """int n, a, b; char more; FILE *output = fopen(words[2], "r");
        fscanf(fopen(words[1], "r"), "%d", &n);
        return fscanf(output, "%d %d %c", &a, &b, &more) != 2 || a < 1 || b < 1 || a + b != n;""",
}


@pytest.fixture
def export(shell, tmp_path, monkeypatch):
    """Exports the puzzle to pairsum/, unless the tool that is to read it is missing."""
    # BAPCtools remembers each package's UUID there, and would object to the next run's.
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))

    def run(tool, version):
        if not shutil.which(tool):
            assert "PUZZLEFUZZ_REQUIRE_TOOLS" not in os.environ, f"{tool} is not on PATH"
            pytest.skip(f"{tool} is not on PATH")
        Path("puzzle.toml").write_text(PUZZLE)
        Path("cases.csv").write_text("input\n2\n7\n100\n")
        for name, body in PROGRAMS.items():
            Path(name).write_text(f"#include <stdio.h>\nint main(int count, char **words) {{ {body} return 0; }}\n")
        shell(f"puzzlefuzz export puzzle.toml --corpus cases.csv -o pairsum --package-format {version}")

    return run


def test_problemtools_verifies_a_legacy_package(shell, export):
    export("verifyproblem", "legacy")
    # Only the statement needs LaTeX.
    told = shell("verifyproblem pairsum -p config data graders submissions validators")
    assert "0 errors" in told and "wrong.c (C) OK: WA" in told


def test_bapctools_validates_and_runs_a_2025_package(shell, export):
    export("bt", "2025-09")
    shell("cd pairsum; bt validate --no-bar")
    # It colours its output where it takes itself to be in CI.
    told = re.sub(r"\x1b\[[0-9;]*m", "", shell("cd pairsum; bt run --no-generate --no-bar 2>&1"))
    assert re.search(r"accepted/right.c: +AC ", told) and re.search(r"wrong_answer/wrong.c: +WA ", told)
