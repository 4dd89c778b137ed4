import shutil
from pathlib import Path

import duckdb
import pandas as pd
from conftest import ROOT

NUMBERS = ["seed", "case", "score", "expected", "wall_ns", "cpu_ns", "peak_kib"]
TEXT = ["puzzle", "profile", "input", "solver", "verdict", "start", "detail"]


def duckdb_types(path):
    table = duckdb.sql(f"FROM '{path}'")
    table.fetchall()
    return dict(zip(table.columns, map(str, table.types), strict=True))


def test_every_column_loads_with_its_type_even_when_programs_misbehave(shell):
    shell(
        """puzzlefuzz run tag-chess -n 20 --seed 7 -o r --solver search --cmd 'echo -5' --cmd 'echo 1.5' \
           --cmd 'echo "=1+1, no"' --cmd 'echo 18446744073709551615' --cmd 'sh -c "ls /absent; exit 3"'""",
        status=1,
    )
    # A column with no value has no type of its own, and this puzzle gives no points.
    assert duckdb_types("r/cases.csv") == dict.fromkeys(NUMBERS, "BIGINT") | dict.fromkeys([*TEXT, "points"], "VARCHAR")
    cases = pd.read_csv("r/cases.csv")
    assert len(cases) == 120
    assert all(pd.api.types.is_numeric_dtype(cases[name]) for name in NUMBERS)
    assert all(pd.api.types.is_string_dtype(cases[name]) for name in TEXT)
    assert set(cases[cases.solver == "echo -5"].score) == {-5}

    types = duckdb_types("r/summary.csv")
    assert [types.pop(name) for name in ["puzzle", "solver", "score_mean"]] == ["VARCHAR", "VARCHAR", "DOUBLE"]
    empty = ["points_total", "points_mean"]
    assert [types.pop(name) for name in empty] == ["VARCHAR", "VARCHAR"]
    assert set(types.values()) == {"BIGINT"}
    assert list(pd.read_csv("r/summary.csv").select_dtypes("number").columns.drop(["score_mean", *empty])) == list(
        types
    )


def test_a_corpus_loads_with_its_types(shell):
    shell("puzzlefuzz gen tag-chess -n 50 -o c.csv")
    assert duckdb_types("c.csv") == {"case": "BIGINT", "input": "VARCHAR", "answer": "BIGINT"}
    assert list(pd.read_csv("c.csv").select_dtypes("integer").columns) == ["case", "answer"]


def test_a_quoted_cell_far_down_the_file_loads(shell):
    shell(
        """puzzlefuzz gen tag-chess -n 60000 | sed 's/^[0-9]/c&/; $s/^[^,]*/"a, ""b"" c"/' > c.csv
           puzzlefuzz run tag-chess --corpus c.csv --solver search -o r"""
    )
    assert duckdb.sql("FROM 'r/cases.csv'").fetchall()[-1][3] == 'a, "b" c'
    assert pd.read_csv("r/cases.csv").case.iloc[-1] == 'a, "b" c'


def test_the_largest_seeds_survive(shell):
    shell(f"puzzlefuzz run tag-chess -n 2 --seed {2**63 - 1} -o r; puzzlefuzz run -n 2 --seed {2**64 - 1} -o s")
    assert duckdb.sql("SELECT seed FROM 'r/cases.csv'").fetchall()[0] == (2**63 - 1,)
    assert int(pd.read_csv("s/cases.csv").seed[0]) == 2**64 - 1


def test_the_recipes_of_the_docs(shell, blocks):
    shell("puzzlefuzz run tag-chess -n 40 --solver search --cmd 'echo 7' --cmd 'echo 8' -o my-run", status=1)
    expected = pd.read_csv("my-run/cases.csv").query("solver == 'search'").expected
    found = {}
    for block in blocks("docs/reports.md", "python"):
        exec(block, found)  # noqa: S102 - the docs' own code is what is under test
    assert found["pass_rate"]["echo 7"] == (expected == 7).mean() > 0
    assert found["milliseconds"].shape == (3, 2)

    view, *queries = blocks("docs/reports.md", "sql")
    duckdb.sql(view)
    hardest, slowest = (duckdb.sql(query).fetchall() for query in queries)
    assert len(hardest) == 10 and {row[-1] for row in hardest} == {2}
    assert len(slowest) == 3


def test_the_recipes_change_no_answer_however_late_it_comes(shell, blocks):
    odd = ["21002.5", "None", "NA", "0010", "yes", str(2**64)]
    shell("puzzlefuzz run tag-chess -n 30000 --solver search -o my-run")
    with open("my-run/cases.csv", "a") as rows:
        rows.writelines(f"tag-chess,uniform,0,0010,1 2,late,AC,{answer},{answer},5,,,,,\n" for answer in odd)

    for page in ["docs/reports.md", "README.md"]:
        found = {}
        exec(blocks(page, "python")[0], found)  # noqa: S102
        assert list(found["cases"].score[-6:]) == list(found["cases"].expected[-6:]) == odd
    duckdb.sql(blocks("docs/reports.md", "sql")[0])
    late = duckdb.sql("""SELECT score, expected, "case", wall_ns FROM cases WHERE solver = 'late'""").fetchall()
    assert late == [(answer, answer, "0010", 5) for answer in odd]


def test_the_analysis_in_the_readme(shell, blocks, capsys):
    shell("puzzlefuzz run tag-chess -n 40 -o my-run")
    exec(blocks("README.md", "python")[0], {})  # noqa: S102
    assert "plain" in capsys.readouterr().out


def test_fanning_out_with_gnu_parallel_gives_the_single_runs_report(shell, blocks):
    shutil.copy(ROOT / "benches/ratios/runners/solution.cpp", "a.cpp")
    [fan_out] = [block for block in blocks("docs/long-runs.md", "sh") if block.startswith("parallel")]
    shell(fan_out)
    shell("puzzlefuzz run tag-chess --program a.cpp -n 4000 -o single")
    merged, single = (pd.read_csv(Path(folder, "cases.csv")).iloc[:, :9] for folder in ["whole", "single"])
    assert len(merged) == 4000 and merged.equals(single)
