"""Samples with a row for each prediction."""

import numpy as np
import pandas as pd

from .._core.chunks import Array

ANIMALS = ["cat", "dog", "fox", "wolf", "owl", "hawk"]
TOPICS = ["business", "health", "science", "sport"]

_LOOK_ALIKE = [("cat", "dog", 1.1), ("dog", "wolf", 1.5), ("fox", "wolf", 1), ("owl", "hawk", 1.6)]
_WRONG_LABELS = 0.02

_STYLES = ["basic", "classic", "compact", "deluxe", "travel"]
_DEPARTMENTS = {
    "clothes": ["boot", "coat", "glove", "hat", "jacket", "scarf", "shirt", "sock"],
    "garden": ["bench", "fork", "hose", "lantern", "mower", "planter", "rake", "spade"],
    "kitchen": ["bowl", "grater", "kettle", "knife", "mug", "pan", "toaster", "whisk"],
    "music": ["banjo", "cello", "drum", "flute", "guitar", "harp", "piano", "violin"],
    "office": ["binder", "chair", "desk", "lamp", "pen", "printer", "ruler", "stapler"],
}


def fraud(rows: int = 20_000, seed: int = 0) -> pd.DataFrame:
    """Payments, about 4% of them fraud, with two models' probabilities of fraud.

    The columns are `label` ("ok" or "fraud"), `score`, `new_score`, `amount`, `channel`, `country`,
    `customer` and `time`. Both models are weak on payments by app from BR.

    >>> fraud().shape
    (20000, 8)
    """
    random = np.random.default_rng(seed)
    channel = random.choice(["web", "app", "store"], rows, p=[0.45, 0.35, 0.2])
    country = random.choice(["US", "BR", "DE", "FR"], rows, p=[0.35, 0.3, 0.2, 0.15])
    customer = random.integers(rows // 10 + 1, size=rows)
    is_fraud = random.random(rows) < 0.04
    # Part of what misleads a model is the customer's own, so a customer's rows are alike.
    noise = 0.6 * random.normal(size=rows // 10 + 1)[customer] + 0.8 * random.normal(size=rows)
    new_noise = 0.8 * noise + 0.6 * random.normal(size=rows)
    skill = np.where((channel == "app") & (country == "BR"), 1.7, 3.0)
    seconds = np.sort(random.integers(12 * 7 * 24 * 3600, size=rows))
    return pd.DataFrame(
        {
            "label": np.where(is_fraud, "fraud", "ok"),
            "score": _probability(is_fraud, noise, skill, 0.04),
            "new_score": _probability(is_fraud, new_noise, 1.12 * skill, 0.04),
            "amount": random.lognormal(4 + 0.7 * is_fraud, 1).round(2),
            "channel": channel,
            "country": country,
            "customer": customer,
            "time": pd.Timestamp("2025-01-06") + pd.to_timedelta(seconds, "s"),
        }
    )


def animals(rows: int = 3000, seed: int = 0) -> pd.DataFrame:
    """Photos of six animals: `label`, `predicted`, `light`, and a probability for each of ANIMALS.

    The model is weak at night, and about 2% of the labels are wrong.

    >>> animals().columns[:4].tolist()
    ['label', 'predicted', 'light', 'cat']
    """
    random, size = np.random.default_rng(seed), len(ANIMALS)
    truth = random.choice(size, rows, p=[0.27, 0.27, 0.12, 0.1, 0.14, 0.1])
    light = random.choice(["day", "dusk", "night"], rows, p=[0.6, 0.25, 0.15])
    resemblance = 3.2 * np.eye(size)
    for one, other, likeness in _LOOK_ALIKE:
        pair = [ANIMALS.index(one), ANIMALS.index(other)]
        resemblance[pair, pair[::-1]] = likeness
    clarity = np.where(light == "night", 0.6, 1)[:, None]
    odds = np.exp(2 * (clarity * resemblance[truth] + random.normal(size=(rows, size))))
    given = np.where(random.random(rows) < _WRONG_LABELS, random.integers(size, size=rows), truth)
    names = np.array(ANIMALS)
    return pd.DataFrame(
        {"label": names[given], "predicted": names[odds.argmax(axis=1)], "light": light}
        | dict(zip(ANIMALS, (odds / odds.sum(axis=1, keepdims=True)).T, strict=True))
    )


def products(rows: int = 20_000, seed: int = 0) -> pd.DataFrame:
    """A shop's 200 products: `label` and `predicted`, and the label's `kind` and `department`.

    The model mostly confuses products of one kind, and often a travel mug with a compact kettle.

    >>> products()["label"].nunique()
    200
    """
    random, styles = np.random.default_rng(seed), len(_STYLES)
    catalogue = pd.DataFrame(
        [
            (f"{style} {kind}", kind, department)
            for department, kinds in _DEPARTMENTS.items()
            for kind in kinds
            for style in _STYLES
        ],
        columns=["label", "kind", "department"],
    )
    names, size = catalogue["label"].to_numpy(), len(catalogue)
    truth, luck = random.integers(size, size=rows), random.random(rows)
    hardness = random.uniform(0.05, 0.5, size // styles)[truth // styles]
    # A mistake stays within the kind, within the department, or goes anywhere.
    reach = np.select(
        [luck < hardness, luck > 0.99, luck > 0.95], [styles, size, size // len(_DEPARTMENTS)], 1
    )
    predicted = names[truth // reach * reach + random.integers(reach)]
    predicted[(names[truth] == "travel mug") & (luck > 0.55)] = "compact kettle"
    shown = catalogue.iloc[truth].reset_index(drop=True).assign(predicted=predicted)
    return shown[["label", "predicted", "kind", "department"]]


def tags(rows: int = 2000, seed: int = 0) -> pd.DataFrame:
    """Articles with any number of topics: `tags`, `source`, and a probability for each of TOPICS.

    >>> tags().columns[:3].tolist()
    ['tags', 'source', 'business']
    """
    random, shares = np.random.default_rng(seed), np.array([0.35, 0.2, 0.12, 0.25])
    has = random.random((rows, len(TOPICS))) < shares
    skill = np.array([2.0, 2.4, 1.7, 3.2])
    scores = _probability(has, random.normal(size=has.shape), skill, shares)
    return pd.DataFrame(
        {"tags": [np.array(TOPICS)[own].tolist() for own in has]}
        | {"source": random.choice(["wire", "blog", "paper"], rows)}
        | dict(zip(TOPICS, scores.T, strict=True))
    )


def _probability(is_positive: Array, noise: Array, skill: Array, share: Array | float) -> Array:
    """Calibrated, for two normal distributions that lie `skill` apart."""
    log_odds = skill * (noise + skill * (is_positive - 0.5)) + np.log(share / (1 - share))
    return 1 / (1 + np.exp(-log_odds))
