from playwright.sync_api import expect

from .notebook import eventually

TAGS = """
random = np.random.default_rng(0)
truth = random.random((500, 30)) < 0.2
scores = np.clip(truth * 0.3 + random.random((500, 30)) * 0.7, 0, 1)
w = W(truth, y_score=scores, display_labels=[f"tag {code}" for code in range(30)])
"""


def listed(screen, metric):
    return screen.root.locator(f".cmw-long-table [data-metric={metric}]").all_inner_texts()[:12]


def test_the_shared_threshold_moves_every_label(lab):
    screen = lab.show(TAGS)
    assert "500 rows × 30 labels" in screen.text()
    screen.drag_threshold(0.4)
    lab.expect("w.threshold", screen.threshold())
    tn, fp, fn, tp = lab.value("w.metrics[['tn', 'fp', 'fn', 'tp']].sum().tolist()")
    assert screen.counts() == [[tn, fp], [fn, tp]]
    for name in ("micro_f1", "macro_f1"):
        assert screen.figure(name) == lab.value(f"'%.3f' % w.summary[{name!r}]")
    screen.button("Counts").click()
    assert list(map(int, listed(screen, "fp"))) == lab.value("w.metrics.fp[:12].tolist()")
    samples = lab.value("float(w.summary['samples_f1'])")
    expect(screen.root.locator("tr").filter(has_text="Per row")).to_contain_text(f"{samples:.3f}")


def test_a_label_opens_takes_its_own_threshold_and_gives_it_back(lab):
    screen = lab.show(TAGS)
    table = "w.model.binary(3).matrix.to_numpy().tolist()"
    screen.button("tag 3").click()
    shared = lab.value(table)
    eventually(screen.counts, shared)
    screen.drag_threshold(0.65)
    lab.expect("w.thresholds, w.threshold", ({3: screen.threshold()}, 0.5))
    assert screen.counts() == lab.value(table)
    recalls = lab.value("['%.3f' % each for each in w.metrics.recall[:12]]")
    eventually(lambda: listed(screen, "recall"), recalls)
    expect(screen.button(f"tag 3 ≥ {screen.threshold()}")).to_be_visible()

    screen.root.get_by_title("Back to the shared threshold").click()
    lab.expect("w.thresholds", {})
    eventually(screen.counts, shared)
    screen.root.get_by_title("Back to all labels").click()
    lab.expect("w.selected_class", None)
    expect(screen.root).to_contain_text("All labels pooled")


def test_a_labels_metric_is_explained_by_its_own_counts(lab):
    screen = lab.show(TAGS)
    screen.root.locator(".cmw-long-table [data-metric=recall]").nth(5).hover()
    tp, support = lab.value("int(w.metrics.tp[5]), int(w.metrics.support[5])")
    expect(screen.root.get_by_role("tooltip")).to_contain_text("Recall of tag 5")
    expect(screen.root.get_by_role("tooltip")).to_contain_text(f"= {tp} / {support} =")


def test_labels_are_ordered_and_searched(lab):
    screen = lab.show(TAGS)
    entries = screen.root.locator(".cmw-entry")
    screen.choose("Order", "Reversed")
    lab.expect("w.labels[:2]", [29, 28])
    expect(entries.first).to_have_text("tag 29")
    screen.root.get_by_label("Search by name").fill("17")
    expect(entries).to_have_text(["tag 17"])
    lab.execute("w.update(truth[:, :6], y_score=scores[:, :6], display_labels=None, labels=None)")
    expect(entries).to_have_count(6)


def test_a_mix_up_opens_the_label_that_was_missed(lab):
    screen = lab.show("w = W([{'a'}, {'a', 'c'}, {'b'}], [{'b'}, {'b', 'c'}, {'b'}])")
    (mix_up,) = screen.root.get_by_role("group", name="Mix-ups").get_by_role("button").all()
    assert mix_up.text_content() == "a→b2"
    mix_up.click()
    lab.expect("w.selected_class", "a")


def test_slices_intervals_and_another_model_reach_the_list_of_labels(lab):
    both = (
        "w = W(truth, y_score={'old': scores**2, 'new': scores}, data={'half': np.arange(500) % 2})"
    )
    screen = lab.show(TAGS + both)
    screen.choose("More options", "Show 95% intervals")
    bounds = lab.value("w.model.intervals(metrics='macro_f1').iloc[0].tolist()")
    figure = screen.root.locator(".cmw-headline [data-metric=macro_f1]")
    expect(figure).to_contain_text("{:.3f}–{:.3f}".format(*bounds))

    screen.tab("Slices").click()
    screen.button("half").click()
    screen.button("1").click()
    lab.expect("w.selected_slice, int(w.summary['n'])", (("half", 1), 250))
    expect(screen.root).to_contain_text("250 rows × 30 labels")

    screen.tab("Compare").click()
    lab.expect("w.compare_to", "old")
    row = screen.root.locator(".cmw-both tr").filter(has_text="Micro F1")
    for value in lab.value("w.leaderboard.micro_f1.tolist()"):
        expect(row).to_contain_text(f"{value:.3f}")
    expect(screen.root.locator(".cmw-fixed")).to_contain_text(str(lab.value("w.comparison.fixed")))
