"""Made-up data for the search for slices: pure noise, and one planted slice."""

import numpy as np
import pandas as pd

from cmwidget import ConfusionMatrix

# Each holds 2% of the rows.
PLANTED = {
    "a category": lambda data: data.shop == "s7",
    "two categories": lambda data: (data.channel == "app") & (data.country == "BR"),
    "a tail": lambda data: data.amount >= np.quantile(data.amount, 0.98),
    "an inner range": lambda data: data.age.between(0.413, 0.433),
    "a category and a range": lambda data: (data.channel == "web") & (data.hour < 4),
    "two ranges": lambda data: (data.age > 0.87) & (data.height < -1.02),
    "missing": lambda data: data.income.isna(),
}


def columns(rows, random):
    amount = random.lognormal(4, 1, rows)
    return pd.DataFrame(
        {
            "channel": random.choice(["web", "app", "store"], rows, p=[0.12, 0.2, 0.68]),
            "country": random.choice(["BR", "US", "DE", "FR"], rows, p=[0.1, 0.5, 0.2, 0.2]),
            "shop": random.choice([f"s{each}" for each in range(50)], rows),
            "amount": amount,
            # An echo of the amount.
            "fee": amount * random.lognormal(-3, 0.4, rows),
            "age": random.random(rows),
            "height": random.normal(size=rows),
            "hour": random.integers(24, size=rows),
            "income": np.where(random.random(rows) < 0.02, np.nan, random.gamma(2, size=rows)),
            "member": random.random(rows) < 0.3,
        }
    )


def model_of(data, error_rate, random, **options):
    truth = random.integers(2, size=len(data))
    return ConfusionMatrix(
        truth, truth ^ (random.random(len(data)) < error_rate), data=data, **options
    )


def noise(kind, seed, rows=4000):
    random = np.random.default_rng(seed)
    data, rate, options = columns(rows, random), 0.1, {}
    if kind == "weights":
        options = {"sample_weight": random.lognormal(0, 1.2, rows)}
    if kind == "clusters":
        # Patients differ in how often the model errs, and most columns are the patient's own.
        patient = random.integers(rows // 40, size=rows)
        data = data.iloc[patient].reset_index(drop=True).assign(hour=data.hour, age=data.age)
        rate, options = random.beta(0.5, 4, rows // 40)[patient], {"cluster": patient}
    return model_of(data, rate, random, **options)


def meeting(data, where):
    """`where` in plain pandas."""
    meets = pd.Series(True, data.index)
    for name, value in where.items():
        if isinstance(value, pd.Interval):
            meets &= data[name].between(value.left, value.right, value.closed)
        else:
            meets &= data[name].isna() if value is None else data[name] == value
    return meets.fillna(False).to_numpy(bool)


def planted_trial(kind, seed, rate=0.1):
    """How far the first finding overlaps the planted rows (Jaccard), and how many there are."""
    random = np.random.default_rng(seed)
    data = columns(20_000, random)
    planted = PLANTED[kind](data).to_numpy()
    found = model_of(data, np.where(planted, 3 * rate, rate), random).find_slices()
    first = meeting(data, found["where"][0]) if len(found) else ~planted
    return (first & planted).sum() / (first | planted).sum(), len(found)
