"""Made-up output of a segmenter, a tagger and a detector."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.chunks import Array

LAND = ("field", "forest", "water", "road", "building")
_LAND_COLOURS = np.array(
    [(176, 186, 110), (52, 104, 62), (66, 118, 170), (128, 126, 124), (188, 104, 84)]
)

_NAMES = {
    "PER": [
        "Ada Lovelace",
        "Marie Curie",
        "Darwin",
        "Alan Turing",
        "Florence Nightingale",
        "Washington",
    ],
    "LOC": ["Paris", "New York", "Lake Geneva", "Nairobi", "Rio de Janeiro", "Washington"],
    "ORG": [
        "the Royal Society",
        "UNESCO",
        "the Bank of England",
        "Cambridge University",
        "the Red Cross",
    ],
}
_PATTERNS = [
    "PER wrote to ORG from LOC .",
    "A letter from PER was found in LOC last spring .",
    "ORG will open an exhibition on PER .",
    "Visitors from LOC and LOC filled the hall of ORG .",
    "Nothing more was heard of it that year .",
    "PER never met PER , according to ORG .",
]

_SHAPES = ("circle", "square", "diamond", "ring")
_CORNERS = ["x1", "y1", "x2", "y2"]


class Masks(NamedTuple):
    truth: Array
    predicted: Array
    # The predicted probability of water.
    water: Array
    pictures: Array
    data: pd.DataFrame


class Boxes(NamedTuple):
    truth: pd.DataFrame
    predicted: pd.DataFrame
    pictures: dict[str, Array]
    data: pd.DataFrame


def masks(images: int = 60, seed: int = 0) -> Masks:
    """Land seen from above, in the classes `LAND`. The model does worse under cloud.

    >>> masks(3).truth.shape
    (3, 128, 128)
    """
    rng = np.random.default_rng(seed)
    is_cloudy = rng.random(images) < 0.3
    truth, predicted, water, pictures = map(
        np.array, zip(*(_land(rng, each) for each in is_cloudy), strict=True)
    )
    data = {"sky": np.where(is_cloudy, "cloudy", "clear"), "flight": rng.integers(1, 9, images)}
    return Masks(truth, predicted, water, pictures, pd.DataFrame(data))


def _land(rng: np.random.Generator, is_cloudy: bool, side: int = 128) -> tuple[Array, ...]:
    from scipy.ndimage import gaussian_filter

    def hills(width: float) -> Array:
        smooth = gaussian_filter(rng.normal(size=(side, side)), width, mode="wrap")
        return smooth / smooth.std()

    truth = np.select([hills(14) > 1, hills(9) > 0.5], [2, 1], 0).astype(np.uint8)
    y, x = np.indices(truth.shape)
    angle = rng.uniform(0, np.pi)
    truth[np.abs((x - rng.uniform(40, 88)) * np.sin(angle) + (y - 64) * np.cos(angle)) < 3] = 3
    for left, top in rng.integers(0, side - 14, (rng.integers(5), 2)):
        truth[top : top + 10, left : left + 14] = 4
    noise = 1.7 if is_cloudy else 1
    logits = np.array(
        [
            5 * gaussian_filter(1.0 * (truth == code), 2) + noise * hills(5)
            for code in range(len(LAND))
        ]
    )
    water = 1 / np.exp(logits - logits[2]).sum(axis=0)
    picture = _LAND_COLOURS[truth] + 9 * hills(1)[..., None]
    picture = 0.55 * picture + 105 if is_cloudy else picture
    return (
        truth,
        logits.argmax(axis=0).astype(np.uint8),
        water.astype(np.float32),
        picture.clip(0, 255).astype(np.uint8),
    )


def sentences(count: int = 600, seed: int = 0) -> pd.DataFrame:
    """`tokens`, true `tags` and `predicted` ones. The tagger is worse in lower case.

    >>> sentences(2).columns.tolist()
    ['tokens', 'tags', 'predicted', 'case']
    """
    rng, rows = np.random.default_rng(seed), []
    for case in rng.choice(["normal", "lower"], count, p=[0.8, 0.2]).tolist():
        tokens, tags, predicted = [], [], []
        for word in rng.choice(_PATTERNS).split():
            text = str(rng.choice(_NAMES[word]) if word in _NAMES else word)
            words = (text.lower() if case == "lower" else text).split()
            own = _tags(word, len(words), first=int(words[0] == "the"))
            tokens += words
            tags += own
            predicted += _mistaken(rng, word, own, 0.4 if case == "lower" else 0.12)
        rows.append((tokens, tags, predicted, case))
    return pd.DataFrame(rows, columns=["tokens", "tags", "predicted", "case"])


def _tags(kind: str, length: int, first: int = 0) -> list[str]:
    if kind not in _NAMES:
        return ["O"] * length
    return ["O"] * first + [f"B-{kind}"] + [f"I-{kind}"] * (length - first - 1)


def _mistaken(rng: np.random.Generator, kind: str, tags: list[str], chance: float) -> list[str]:
    if kind not in _NAMES:
        return _tags("ORG", 1) if kind.isalpha() and rng.random() < chance / 20 else tags
    if rng.random() > chance:
        return tags
    other = {"PER": "LOC", "LOC": "ORG", "ORG": "LOC"}[kind]
    mistakes = [[tag.replace(kind, other) for tag in tags], ["O"] * len(tags), [*tags[:-1], "O"]]
    return mistakes[rng.choice(3, p=[0.45, 0.2, 0.35])]


def boxes(images: int = 120, seed: int = 0) -> Boxes:
    """Shapes in pictures, and a detector's boxes with their scores. It does worse in the dark.

    >>> boxes(3).predicted.columns.tolist()
    ['image', 'label', 'x1', 'y1', 'x2', 'y2', 'score']
    """
    rng = np.random.default_rng(seed)
    ids = [f"scene_{number:03}" for number in range(images)]
    data = pd.DataFrame(
        {"light": rng.choice(["bright", "dark"], images, p=[0.7, 0.3])}, pd.Index(ids, name="image")
    )
    truths, found, pictures = [], [], {}
    for image, light in data["light"].items():
        picture = rng.normal(225 if light == "bright" else 70, 4, (160, 240, 1)).repeat(3, axis=2)
        for place in rng.choice(6, rng.integers(1, 6), replace=False):
            label, size = str(rng.choice(_SHAPES)), int(rng.integers(26, 64))
            left, top = np.array([place % 3, place // 3]) * 80 + rng.integers(2, 78 - size, 2)
            picture[top : top + size, left : left + size][_outline(label, size)] = rng.integers(
                70, 190, 3
            )
            box = np.array([left, top, left + size, top + size], float)
            truths.append((image, label, *box))
            found += [(image, *each) for each in _detections(rng, label, box, light == "dark")]
        for left, top in rng.uniform(0, (200, 120), (rng.poisson(0.8), 2)).round(1):
            found.append(
                (
                    image,
                    str(rng.choice(_SHAPES)),
                    left,
                    top,
                    left + 36,
                    top + 36,
                    round(rng.beta(1.3, 5), 3),
                )
            )
        pictures[image] = picture.clip(0, 255).astype(np.uint8)
    columns = ["image", "label", *_CORNERS]
    return Boxes(
        pd.DataFrame(truths, columns=columns),
        pd.DataFrame(found, columns=[*columns, "score"]),
        pictures,
        data,
    )


def _outline(label: str, size: int) -> Array:
    y, x = np.abs(np.indices((size, size)) / (size - 1) * 2 - 1)
    radius = np.hypot(x, y)
    return {
        "circle": radius <= 1,
        "square": x <= 1,
        "diamond": x + y <= 1,
        "ring": (radius <= 1) & (radius > 0.5),
    }[label]


def _detections(
    rng: np.random.Generator, label: str, box: Array, is_dark: bool
) -> list[tuple[Any, ...]]:
    twin = {"circle": "ring", "ring": "circle", "square": "diamond", "diamond": "square"}[label]
    # The chance of each: the right one, a second of it, and one of the class that looks like it.
    tries = [
        (0.72 if is_dark else 0.92, label, 6),
        (0.12, label, 1.5),
        (0.3 if is_dark else 0.12, twin, 2.5),
    ]
    found = []
    for chance, name, sureness in tries:
        if rng.random() < chance:
            slip = rng.normal(0, 0.13 if is_dark else 0.07, 4).clip(-0.4, 0.4) * (box[2] - box[0])
            found.append((name, *(box + slip).round(1), round(rng.beta(sureness, 2), 3)))
    return found
