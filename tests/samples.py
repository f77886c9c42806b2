"""Seeded predictions that look like real ones."""

import numpy as np
import pandas as pd

ANIMALS = ["ant", "bee", "cat", "dog", "eel"]


def fraud(rows=2000, prevalence=0.2, seed=0, skill=2.0):
    """A truth of 0 and 1, and probabilities. The truth depends only on the seed."""
    truth = (np.random.default_rng(seed).random(rows) < prevalence).astype(int)
    noise = np.random.default_rng([seed, int(skill * 100)]).normal(size=rows)
    margin = skill * (noise + skill * (truth - 0.5)) + np.log(prevalence / (1 - prevalence))
    return truth, 1 / (1 + np.exp(-margin))


def softmax_scores(rows=600, classes=4, seed=0, skill=2.0):
    truth = np.random.default_rng(seed).integers(classes, size=rows)
    logits = np.random.default_rng([seed, int(skill * 100)]).normal(size=(rows, classes))
    logits[np.arange(rows), truth] += skill
    scores = np.exp(logits)
    return truth, scores / scores.sum(axis=1, keepdims=True)


def animals(rows=600, seed=0, skill=2.0):
    truth, scores = softmax_scores(rows, len(ANIMALS), seed, skill)
    return np.array(ANIMALS)[truth], scores


def families(classes=200, rows=20_000, size=5, seed=0):
    """Labels and predictions whose errors mostly stay in scattered families, and those families."""
    random = np.random.default_rng(seed)
    members = random.permutation(classes).reshape(-1, size)
    family = random.integers(len(members), size=rows)
    truth = members[family, random.integers(size, size=rows)]
    luck = random.random(rows)
    guess = np.where(luck < 0.3, members[family, random.integers(size, size=rows)], truth)
    return truth, np.where(luck > 0.97, random.integers(classes, size=rows), guess), members


def customers(rows=2000, seed=0):
    random = np.random.default_rng([seed, 7])
    region = random.choice(np.array(["north", "south", "east", None]), rows, p=[0.4, 0.3, 0.2, 0.1])
    columns = {"region": region, "amount": random.lognormal(3, 1, rows).round(2)}
    columns["note"] = [f"private note {row}" for row in range(rows)]
    return pd.DataFrame(columns, index=np.arange(rows) * 2 + 1000)


def tags(rows=300, seed=0):
    """Which of three labels each row has, and their probabilities."""
    names = ["news", "sport", "tech"]
    each = [fraud(rows, 0.3, seed=3 * seed + place) for place in range(3)]
    return tuple(
        pd.DataFrame(dict(zip(names, own, strict=True))) for own in zip(*each, strict=True)
    )
