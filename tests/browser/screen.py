"""One widget on a page, read by its roles and driven with real pointer and key events."""

_ROWS = """(root, selector) => [...root.querySelectorAll("[role=row]")]
  .map((row) => [...row.querySelectorAll(selector)].map((each) => each.textContent))
  .filter((row) => row.length)"""


def number(text):
    plain = text.replace(",", "").replace("−", "-").replace("±", "")
    return 0 if text == "·" else float("nan" if text == "–" else plain.replace("∞", "inf"))


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def is_inside(inner, outer):
    inner, outer = inner.bounding_box(), outer.bounding_box()
    return all(
        outer[start] <= inner[start] and inner[start] + inner[size] <= outer[start] + outer[size]
        for start, size in (("x", "width"), ("y", "height"))
    )


class Screen:
    def __init__(self, root):
        self.root, self.page = root, root.page
        # The script inflates itself after the page has loaded.
        root.first.wait_for(state="attached")
        self.slider = root.get_by_role("slider")
        self.field = root.get_by_label("Threshold value")

    def settle(self):
        """Waits until nothing on screen is waiting for Python."""
        frames = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        # Sizes are measured in one frame and drawn in the next.
        self.page.evaluate(f"{frames}.then(() => {frames})")
        self.page.wait_for_function(
            "(root) => !root.querySelector('[aria-busy=true]:not(:has(> :empty:only-child)), "
            "[data-tone=stale]:not(:empty)')",
            arg=self.root.element_handle(),
        )

    def texts(self):
        return self.root.evaluate(_ROWS, ".cmw-count")

    def counts(self):
        return [[number(text) for text in row] for row in self.texts()]

    def metric(self, name):
        """A per-class metric, down the rows."""
        values = f":is(.cmw-lined, .cmw-lane) [data-metric={name}] .cmw-value"
        return self.root.locator(values).all_text_contents()

    def figure(self, name):
        return self.root.locator(
            f".cmw-headline [data-metric={name}] .cmw-value"
        ).first.inner_text()

    def names(self):
        return self.root.locator(".cmw-name[role=rowheader] > .cmw-clip").all_text_contents()

    def threshold(self):
        return float(self.field.input_value())

    def text(self):
        return self.root.inner_text()

    def cell(self, row, column):
        return self.root.locator(f"[data-at='{row},{column}']")

    def is_dimmed(self, row, column):
        return (
            self.cell(row, column).evaluate("(cell) => cell.style.background")
            == "rgb(246, 247, 249)"
        )

    def overflow(self):
        """How many pixels of content stick out of the card."""
        return self.root.evaluate("(root) => root.scrollWidth - root.clientWidth")

    def button(self, name, exact=True):
        return self.root.get_by_role("button", name=name, exact=exact)

    def tab(self, name):
        return self.root.get_by_role("tab", name=name, exact=True)

    def choose(self, menu, *items):
        self.button(menu, exact=False).first.click()
        for item in items:
            self.root.get_by_role("dialog").get_by_role("button", name=item, exact=True).click()

    def type_threshold(self, text):
        self.field.fill(str(text))
        self.field.press("Enter")

    def drag(self, start, end, steps=6, release=True):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=steps)
        if release:
            self.page.mouse.up()

    def swipe(self, start, end):
        """Drags with a finger. The page must have touch."""
        devtools = self.page.context.new_cdp_session(self.page)
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
            x, y = (one + (other - one) * step / 5 for one, other in zip(start, end, strict=True))
            devtools.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        devtools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.settle()

    def along_track(self, share):
        track = self.root.locator(".cmw-track").last
        track.scroll_into_view_if_needed()
        box = track.bounding_box()
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    def drag_threshold(self, share, **options):
        end = self.along_track(share)
        self.drag(centre(self.slider.last), end, **options)
