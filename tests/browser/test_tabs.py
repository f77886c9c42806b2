import re

from playwright.sync_api import expect

from .notebook import eventually
from .screen import centre

FRAUD = "(truth, scores), data = fraud(), customers(); w = W(truth, y_score=scores, data=data)"


def first_column(screen):
    return screen.root.locator(".cmw-panel tbody tr > :first-child").all_inner_texts()


def test_rows_follow_the_cell_the_threshold_the_order_and_the_page(lab):
    screen = lab.show(FRAUD)

    def check(column, ascending, page=0):
        lab.expect("w.threshold, w.selected_cell", (screen.threshold(), (1, 0)))
        screen.settle()
        rows = f"w.selected_rows.sort_values({column!r}, ascending={ascending}, kind='stable')"
        wanted = lab.value(f"list(map(str, {rows}.index))")
        size = len(first_column(screen))
        assert size >= 10
        eventually(lambda: first_column(screen), wanted[page * size :][:size])

    screen.cell(1, 0).click()
    screen.tab("Rows").click()
    check("score", True)
    screen.root.get_by_label("Sort rows by").select_option("Nearest the threshold")
    screen.drag_threshold(0.7, steps=40)
    check("score", False)
    screen.button("amount").click()
    check("amount", True)
    screen.button("amount").click()
    screen.button("Next page").click()
    check("amount", False, 1)


def test_long_text_opens_and_images_make_a_gallery(lab):
    screen = lab.show("w = W([0, 1], [1, 1], data=['<b>word</b> ' * 200, 'short'], tab='rows')")
    long_text = screen.root.locator("summary")
    closed = long_text.bounding_box()["height"]
    long_text.click()
    assert long_text.bounding_box()["height"] > 3 * closed
    assert long_text.inner_text().startswith("<b>word</b>")
    screen = lab.show(
        "w = W([0, 1, 1], [1, 1, 1], images=[np.eye(8), 'absent.png', np.eye(8)], tab='rows')"
    )
    assert screen.root.locator("img").evaluate_all(
        "(all) => all.map((each) => each.naturalWidth)"
    ) == [8, 8]
    assert "No image" in screen.text()


def test_curves_mark_and_move_the_threshold(lab):
    screen = lab.show(FRAUD + "; w.costs = {'fp': 1, 'fn': 9}")
    screen.tab("Curves").click()
    expect(screen.root).to_contain_text(
        f"AUC {lab.value('float(w.model.score_metrics.roc_auc[1])'):.3f}"
    )
    titles = screen.root.locator("figcaption b, [aria-label=Chart] button").all_inner_texts()
    assert titles == ["ROC", "Precision–recall", "Metrics", "Cost", "Calibration", "Net benefit"]
    roc = screen.root.locator(".cmw-chart > svg").first
    mark, box = roc.locator(".cmw-mark"), roc.bounding_box()
    before = centre(mark)
    screen.drag(before, (box["x"] + box["width"] * 0.6, box["y"] + 10))
    assert screen.threshold() < 0.2
    assert centre(mark)[0] > before[0] + 40
    lab.expect("w.threshold", screen.threshold())


def test_curves_follow_the_selected_class(lab):
    screen = lab.show("truth, scores = animals(); w = W(truth, y_score=scores, tab='curves')")
    expect(screen.root).to_contain_text("Accuracy against coverage")
    screen.cell(3, -1).click()
    expect(screen.root).to_contain_text(
        f"AUC {lab.value('float(w.model.score_metrics.roc_auc.dog)'):.3f}"
    )
    screen.root.locator(".cmw-chart > svg").first.click()
    lab.expect("w.pos_label", "dog")
    eventually(screen.counts, lab.value("w.matrix.to_numpy().tolist()"))


def test_a_slice_filters_the_whole_widget(lab):
    screen = lab.show(FRAUD)
    screen.tab("Slices").click()
    screen.root.get_by_label("Slice by").select_option("region")
    screen.drag_threshold(0.3)
    lab.expect("w.threshold", screen.threshold())
    gaps = lab.value("w.model.by('region').gaps('recall').recall.round(3).to_dict()")
    eventually(lambda: first_column(screen), [name or "(missing)" for name in gaps])
    expect(screen.root.locator("tbody tr").filter(has_text="north")).to_contain_text(
        f"{gaps['north']:.3f}"
    )
    screen.button("north").click()
    lab.expect("w.selected_slice", ("region", "north"))
    rows = lab.value("int((data.region == 'north').sum())")
    eventually(lambda: sum(map(sum, screen.counts())), rows)
    screen.button("Only region: north", exact=False).click()
    lab.expect("w.selected_slice", None)
    screen.root.get_by_label("Slice by").select_option("amount")
    expect(screen.root.locator("tbody tr")).to_have_count(5)


def test_comparing_two_models(lab):
    screen = lab.show(
        "truth, old = fraud(); w = W(truth, y_score={'old': old, 'new': fraud(skill=2.5)[1]})"
    )
    screen.drag_threshold(0.3)
    screen.choose("Model", "new")
    eventually(screen.threshold, 0.5)
    screen.tab("Compare").click()
    lab.expect("w.compare_to", "old")
    eventually(screen.counts, lab.value("w.comparison.matrix.to_numpy().tolist()"))
    is_better = lab.value("bool(w.comparison.matrix.iloc[0, 1] < 0)")
    assert (
        screen.cell(0, 1).get_attribute("aria-label").endswith("better" if is_better else "worse")
    )
    expect(screen.root).to_contain_text("McNemar’s exact p < 0.001")
    screen.button("Broke", exact=False).click()
    expect(screen.root.locator(".cmw-panel")).to_contain_text(
        f"{lab.value('w.comparison.broke')} rows"
    )
    screen.tab("Curves").click()
    expect(screen.root.locator(".cmw-charts .cmw-key")).to_have_text(["new", "old"])


def test_copying_code(lab):
    screen = lab.show(FRAUD)
    screen.drag_threshold(0.3)
    screen.choose("More options", "Copy as code…")
    screen.button("Copy").first.click()
    expect(screen.button("Copied")).to_be_visible()
    assert f"w.threshold = {screen.threshold()}\n" in lab.page.evaluate(
        "navigator.clipboard.readText()"
    )


def test_a_long_query_reports_in_the_widget_and_can_be_interrupted(lab):
    screen = lab.show("""
        import duckdb
        truth, scores = fraud(10**6)
        pd.DataFrame({"y": truth, "p": scores}).to_parquet("part.parquet")
        engine = duckdb.connect()
        engine.execute("SET enable_progress_bar = false")
        engine.read_parquet("part.parquet").create_view("own")
        w = W.from_frame(engine.view("own"), "y", y_score="p")
        engine.read_parquet(["part.parquet"] * 5000).create_view("own", replace=True)
    """)
    screen.tab("Rows").click()
    expect(screen.root).to_contain_text("Counting for")
    lab.command("notebook:interrupt-kernel")
    expect(screen.root.locator(".cmw-panel")).to_contain_text("Interrupted.")
    screen.tab("Metrics").click()
    screen.drag_threshold(0.3)
    lab.expect("w.threshold", screen.threshold())


def test_rows_follow_the_focus(lab):
    screen = lab.show("truth, scores = animals(); w = W(truth, y_score=scores, tab='rows')")
    panel = screen.root.locator(".cmw-panel")
    expect(panel).to_contain_text("600 rows")
    screen.choose("More options", "Focus or merge classes…", "ant", "Focus")
    expect(panel).to_contain_text(f"{lab.value('int((truth == ANIMALS[0]).sum())')} rows")
    screen.button("1 of 5 classes", exact=False).click()
    expect(panel).to_contain_text("600 rows")


def test_the_sort_menu_names_the_order_of_the_rows(lab):
    screen = lab.show(
        "truth, scores = fraud(); w = W(truth, y_score=scores, sample_weight=scores, tab='rows')"
    )
    chosen = screen.root.get_by_label("Sort rows by").locator(":checked")
    screen.button("Weight").click()
    expect(chosen).to_have_text("Weight")


def test_rows_sorted_by_score_outlive_the_scores(lab):
    screen = lab.show(FRAUD + "; w.tab = 'rows'")
    screen.root.get_by_label("Sort rows by").select_option("Nearest the threshold")
    lab.execute("w.update(truth, (scores > 0.5).astype(int))")
    expect(screen.slider).to_have_count(0)
    expect(screen.root.get_by_label("Sort rows by").locator(":checked")).to_have_text("Wrong first")
    screen.settle()
    assert screen.root.locator("tbody [data-tone=worse]").count() == len(first_column(screen)) > 8


def test_slices_show_after_an_update_leaves_fewer_of_them(lab):
    screen = lab.show("""
        truth, scores = fraud()
        shops = lambda count: pd.DataFrame({"shop": [f"s{row % count}" for row in range(2000)]})
        w = W(truth, y_score=scores, data=shops(40), tab="slices", slice_by="shop")
    """)
    screen.root.get_by_role("group", name="Slices").press("End")
    expect(screen.root.locator("tbody tr").first).to_have_attribute("aria-hidden", "true")
    lab.execute("w.update(truth, y_score=scores, data=shops(4))")
    eventually(lambda: sorted(first_column(screen)), ["s0", "s1", "s2", "s3"])


def test_a_search_stops_filtering_when_its_field_goes(lab):
    screen = lab.show("w = W(range(40), range(40))")
    screen.root.get_by_label("Search by name").fill("17")
    lab.execute("w.update(range(6), range(6))")
    expect(screen.root.get_by_label("Search by name")).to_have_count(0)
    expect(screen.root.locator("tbody th").filter(has_text=re.compile(r"^\d$"))).to_have_count(6)


def test_a_drag_goes_on_when_its_curve_is_drawn_anew(lab):
    screen = lab.show(FRAUD + "; w.tab = 'curves'")
    note = screen.root.locator("figcaption").first
    expect(note).to_contain_text("AUC")
    x, y = centre(screen.root.locator(".cmw-chart > svg").nth(2))
    screen.drag((x, y), (x + 40, y), release=False)
    held = screen.threshold()
    lab.execute("w.show_intervals = True")
    expect(note).to_contain_text("(")
    lab.page.mouse.move(x + 45, y)
    lab.page.mouse.up()
    assert held < screen.threshold() < held + 0.1
    lab.expect("w.threshold", screen.threshold())


def test_a_gallery_shows_the_data_columns(lab):
    screen = lab.show("""
        data = customers(3).assign(source=["scan", "photo", "sketch"])
        w = W([0, 1, 1], [1, 1, 1], images=[np.eye(8)] * 3, data=data, tab="rows")
    """)
    wrong = screen.root.locator(".cmw-gallery figure").first
    assert f"amount: {lab.value('float(data.amount.iloc[0])')}" in wrong.inner_text()
    wrong.get_by_text("more…").click()
    assert "source: scan" in wrong.inner_text()


def test_a_comparison_runs_from_the_earlier_model_to_the_later(lab):
    screen = lab.show(
        "truth, old = fraud(); w = W(truth, y_score={'old': old, 'new': fraud(skill=2.5)[1]}, model_name='old')"
    )
    screen.tab("Compare").click()
    lab.expect("w.compare_to, w.model_name", ("old", "new"))
    expect(screen.root).to_contain_text("it is more accurate")


def test_a_slice_of_empty_text_can_be_clicked(lab):
    screen = lab.show("""
        truth, scores = fraud()
        w = W(truth, y_score=scores, data={"tag": ["", "a"] * 1000}, tab="slices", slice_by="tag")
    """)
    screen.root.locator(".cmw-entry").filter(has_not_text=re.compile("^a$")).click()
    lab.expect("w.selected_slice", ("tag", ""))


def test_the_rows_of_a_comparison_show_the_earlier_prediction(lab):
    screen = lab.show("""
        models = {"old": list("abba"), "new": list("aabb")}
        w = W(list("aabb"), models, model_name="new", compare_to="old", tab="compare")
    """)
    screen.button("Fixed", exact=False).click()
    expect(screen.root.locator("thead th")).to_have_text(["Index", "Actual", "Before", "Predicted"])
    expect(screen.root.locator("tbody td")).to_have_text(
        ["1", "a", "✕ b", "a", "3", "b", "✕ a", "b"]
    )
