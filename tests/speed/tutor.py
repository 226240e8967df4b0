"""Kept tracers on a real log: sense, first answers and growth. Writes results/numbers/tutor.csv."""

import time

import numpy as np
import pandas as pd
from recording import record_rows

import benchmark
from benchmark.scoring.ranking import auc
from edugraph_core.data import Queries

MODELS = "bkt", "pfa", "best-lr", "dkt", "dkt-plus", "dkvmn", "sakt", "akt", "simplekt", "gckt-plus"
UPDATED = "bkt", "best-lr", "dkt", "gckt-plus"

log = benchmark.load("assist2009")
links = log.links().astype(str)
rows = log.frame().astype({"student": str, "question": str})[["student", "question", "correct"]]
rows["skills"] = rows["question"].map(links.groupby("question")["skill"].agg(";".join))
rows["order"] = np.arange(len(rows))
is_test = log.answers.student % 5 == 0
train, test = rows[~is_test], rows[is_test]
commonest = (
    train[~train["skills"].str.contains(";")]
    .groupby("skills")["question"]
    .agg(lambda own: own.mode()[0])
)
is_late = train["skills"].isin(commonest.index[::5])


def after(model, outcomes):
    """Each skill's mastery, for a new student with these outcomes on its commonest question."""
    names = [f"{outcomes} {skill}" for skill in commonest.index]
    for correct in outcomes:
        model.observe(pd.DataFrame({"student": names, "question": commonest, "correct": correct}))
    found = model.mastery(names).set_index(["student", "skill"])["mastery"]
    return found[list(zip(names, commonest.index, strict=True))].to_numpy()


def held_out_auc(model):
    model.observe(test.drop(columns="order"))
    known, history, _ = model.history_of(test["student"].unique())
    return round(auc(history.correct, known.predictor(history, Queries.of(history))), 4)


def timed(action, *arguments):
    start = time.process_time()
    return action(*arguments), time.process_time() - start


def loaded(rows):
    return benchmark.load(rows, skill_separator=";")


def measure(name):
    model, seconds = timed(benchmark.fit, name, loaded(train))
    first = test.drop_duplicates("student")
    found = {
        "model": name,
        "skills": len(commonest),
        "wrong_above_right": (after(model, [1, 0]) > after(model, [1, 1])).sum(),
        "risen_after_ten_wrong": (after(model, [0] * 10) >= after(model, [])).sum(),
        "first_predicted": round(float(model.predict(first).mean()), 3),
        "first_got": round(float(first["correct"].mean()), 3),
    }
    if name in UPDATED:
        newer, took = timed(
            benchmark.fit(name, loaded(train[~is_late])).update, loaded(train[is_late])
        )
        found |= {"fit_seconds": round(seconds, 2), "update_seconds": round(took, 2)}
        found |= {"fit_auc": held_out_auc(model), "update_auc": held_out_auc(newer)}
    print(found, flush=True)
    return found


record_rows("numbers/tutor.csv", pd.DataFrame(map(measure, MODELS)))
