"""`python -m docs.screenshots` retakes every picture in the docs, in real JupyterLab."""

from pathlib import Path

from benchmarks.browser import open_lab

FRAUD = """
truth, scores = fraud(100_000, 0.012, skill=2.6)
data = customers(100_000)
w = W(truth, y_score=scores, display_labels=["ok", "fraud"], threshold=0.07, data=data)
"""
DIGITS = """
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

X, y = load_digits(return_X_y=True)
models = {"Bayes": MultinomialNB(), "Logistic": LogisticRegression(max_iter=2000)}
models = {name: model.fit(X[:600], y[:600]) for name, model in models.items()}
w = W.from_estimator(models if compared else models["Logistic"], X[600:], y[600:], images=X[600:])
"""
EPOCHS = """
random = np.random.default_rng(0)
names = ["airplane", "ship", "car", "truck", "bird", "frog", "cat", "dog", "deer", "horse"]


def model_at(epoch, skill):
    truth, logits = np.arange(10_000) % 10, random.normal(size=(10_000, 10))
    logits[np.arange(10_000), truth] += 1 + skill * (1 - np.exp(-epoch / 7))
    logits[truth == 6, 7] += 1.2
    return ConfusionMatrix(truth, y_score=logits, from_logits=True, display_labels=names)


epochs = [{"validation": model_at(at, 2.3), "train": model_at(at, 3.2)} for at in range(31)]
w = W(epochs[1], step=1, selected_cell=(6, 7))
for at in range(2, 31):
    w.update(epochs[at], step=at)
"""
MADE_UP = "from cmwidget import samples as made_up\n"
PICTURES = {
    "band": f"{MADE_UP}w = W.from_frame(made_up.fraud(), 'label', y_score='score', pos_label='fraud', labels=['ok', 'fraud'], threshold=(0.02, 0.6), tab='rows'); w.selected_cell = ('fraud', 'ok')",
    "per-class": f"{MADE_UP}w = W.from_frame(made_up.animals(), 'label', y_score=made_up.ANIMALS, selected_class='dog'); w.thresholds = w.model.best_thresholds('recall', at_least=dict(precision=0.9))",
    "runs": EPOCHS,
    "binary": f"{FRAUD}w.selected_cell, w.tab = (1, 0), 'curves'",
    "curves": f"{FRAUD}w.costs, w.tab, w.show_intervals = dict(fp=2, fn='amount'), 'curves', True",
    "multiclass": f"compared = False{DIGITS}w.selected_cell, w.threshold = (3, 8), 0.6",
    "rows": f"compared = True{DIGITS}w.model_name, w.compare_to, w.tab, w.selected_cell = 'Logistic', 'Bayes', 'rows', (3, 8)",
    "many": "truth, guess, _ = families(); w = W(truth, guess, theme='dark', display_labels=[f'class {code}' for code in range(200)])",
}

CLICKS = {"curves": "Cost", "many": "Confusions"}

with open_lab(pixel_ratio=1.5) as lab:
    for name, source in PICTURES.items():
        screen = lab.show(f"{source}\nw.layout.width = '934px'")
        if name in CLICKS:
            screen.button(CLICKS[name]).click()
            lab.page.mouse.move(0, 0)
        lab.page.wait_for_timeout(500)
        screen.root.screenshot(path=Path(__file__).parent / "images" / f"{name}.png")
        lab.clear()
