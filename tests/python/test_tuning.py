import shutil
import sys
from pathlib import Path

import pandas as pd
from conftest import ROOT


def test_the_optuna_recipe_finds_a_width_whose_mean_a_plain_run_confirms(shell):
    shutil.copytree(ROOT / "examples/puzzles/tour", ".", dirs_exist_ok=True)
    shell(f"'{sys.executable}' tune.py > best.txt")
    width, best = Path("best.txt").read_text().split()
    shell(f"puzzlefuzz run strips.py --seeds 0..9 --env WIDTH={width} -o tuned")
    shell("puzzlefuzz run strips.py --seeds 0..9 -o usual")
    tuned, usual = (pd.read_csv(f"{run}/summary.csv").points_mean[0] for run in ["tuned", "usual"])
    assert tuned == float(best) < usual
