"""Tunes the width of strips.py with Optuna. Run it in this folder."""

import csv
import statistics
import subprocess

import optuna


def mean_points(trial: optuna.Trial) -> float:
    width = trial.suggest_int("width", 20, 1000, log=True)
    command = ["puzzlefuzz", "run", "strips.py", "--seeds", "0..9", "--env", f"WIDTH={width}", "-o", "-"]
    points: list[float] = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as run:
        assert run.stdout is not None
        for row in csv.DictReader(run.stdout):
            if row["verdict"] != "AC":
                raise optuna.TrialPruned(row["detail"])
            points.append(float(row["points"]))
            trial.report(statistics.mean(points), len(points))
            if trial.should_prune():
                raise optuna.TrialPruned  # Leaving the block closes the pipe, which ends the run.
    if run.returncode != 0:
        raise subprocess.CalledProcessError(run.returncode, command)
    return statistics.mean(points)


study = optuna.create_study(direction="minimize", sampler=optuna.samplers.TPESampler(seed=0))
study.optimize(mean_points, n_trials=8)
print(study.best_params["width"], study.best_value)
