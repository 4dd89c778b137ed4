"""Our verdicts and exports against the real problemtools and BAPCtools, from package-requirements.txt.

PUZZLEFUZZ_PACKAGE_SEEDS=100-199 tries those random packages in place of the first few.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from random_packages import Package

FIRST_SEED, LAST_SEED = map(int, os.environ.get("PUZZLEFUZZ_PACKAGE_SEEDS", "0-5").split("-"))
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


@pytest.fixture(autouse=True)
def own_configuration(tmp_path, monkeypatch):
    # BAPCtools remembers each package's UUID there, and would object to the next run's.
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def require(tool):
    if not shutil.which(tool):
        assert "PUZZLEFUZZ_REQUIRE_TOOLS" not in os.environ, f"{tool} is not on PATH"
        pytest.skip(f"{tool} is not on PATH")


@pytest.fixture
def export(shell):
    """Exports the puzzle to pairsum/, unless the tool that is to read it is missing."""

    def run(tool, version):
        require(tool)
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


class Findings(NamedTuple):
    has_faults: bool
    verdicts: dict
    seconds: float
    told: str


def told_by(command, folder="."):
    done = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True, check=False)
    return done.returncode, re.sub(r"\x1b\[[0-9;]*m", "", done.stdout + done.stderr)


def verdicts_of(pairs):
    return {name.rstrip("/"): "RE" if verdict == "RTE" else verdict for name, verdict in pairs}


def number_in(text, pattern):
    found = re.search(pattern, text)
    return float(found[1]) if found else 0


def by_us(package):
    status, told = told_by(f"puzzlefuzz verify {package} -j 1 -o {package}-report")
    assert status in (0, 1), told
    found = json.loads(Path(f"{package}-report/run.json").read_text())["verification"]
    verdicts = {program["name"]: program["verdict"] for program in found["programs"]}
    return Findings(status == 1, verdicts, (found["proposed_time_limit_ns"] or 0) / 1e9, told)


def by_problemtools(package):
    status, told = told_by(f"verifyproblem {package} -p config data graders submissions validators")
    verdicts = verdicts_of(re.findall(r"(\w+/\S+) \(.*\) (?:OK:|got) (\w+)", told))
    return Findings(status != 0, verdicts, number_in(told, r"setting timelim to ([\d.]+)"), told)


def by_bapctools(package):
    # It exits with 1 after any warning. These two are advice; the second is as an export copies a shared test.
    advice = [
        "No dedicated answer validators found.",
        "Duplicate test case: identical to secret/large/7. If this is intentional use symlinks/count/includes.",
    ]
    Path(package, ".bapctools.yaml").write_text(f"ignore_warning: {advice}\n")
    # It stops a run by the wall clock, which a busy machine makes too soon.
    patience = "" if Path(package, "submissions/time_limit_exceeded").exists() else "--timeout 30"
    commands = ["bt validate --no-bar", f"bt run --no-generate --no-bar {patience}"]
    statuses, texts = zip(*(told_by(command, package) for command in commands), strict=True)
    told = "".join(texts)
    verdicts = verdicts_of(re.findall(r"^(\w+/\S+): +(AC|WA|TLE|RTE) ", texts[1], re.MULTILINE))
    timing = "" if any(statuses) else told_by("bt time_limit --no-generate --no-bar", package)[1]
    return Findings(any(statuses), verdicts, number_in(timing, r"time limit: +([\d.]+)s"), told)


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_a_random_package_is_judged_as_by_the_judges_own_tools(shell, seed):
    package = Package("thirds", seed)
    require("verifyproblem" if package.is_legacy else "bt")
    by_them = by_problemtools if package.is_legacy else by_bapctools
    ours, theirs = by_us("thirds"), by_them("thirds")
    both = f"{package.fault}\n{ours.told}\n{theirs.told}"
    assert ours.has_faults == theirs.has_faults == (package.fault is not None), both
    # The tools stop at other faults, or leave out other tests.
    if package.fault in (None, "misfiled solution"):
        assert ours.verdicts == theirs.verdicts, both
    if package.fault:
        return
    assert ours.seconds == theirs.seconds, both

    # Half of the exports change the version.
    is_legacy = package.is_legacy == (seed % 8 < 4)
    require("verifyproblem" if is_legacy else "bt")
    shell(f"puzzlefuzz export thirds -j 1 -o exported --package-format {'legacy' if is_legacy else '2025-09'}")
    again = (by_problemtools if is_legacy else by_bapctools)("exported")
    assert not again.has_faults, again.told
    assert again.verdicts == ours.verdicts, again.told
