"""`python -m docs.screenshots [NAME...]` retakes the manual's pictures, in real JupyterLab.

A picture is of what the examples above it on its page give: the last one's output, or else `w`.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.browser import open_lab
from tests.browser.screen import centre
from tests.pages import PAGES, pictures_in, text_of

FOLDER = Path(__file__).parent / "images"
SCALE = 1.5
# That of a JupyterLab output on a 1366 × 768 laptop.
WIDTH = 934

RUN = """
from matplotlib.figure import Figure
from tests.pages import run_page

names, output = run_page({text!r})
w = output if isinstance(output, ConfusionMatrixWidget | Figure) else names["w"]
"""
# What a reader would do in the view, where no trait does it.
GESTURES = {
    "curves": lambda screen: screen.button("Cost").click(),
    "many": lambda screen: screen.button("Confusions").click(),
    "explained": lambda screen: screen.root.locator("[data-metric=recall]").first.hover(),
}
# Pictures of a file that the examples write.
FILES = {"page": "report.html"}
# Pictures in the dark theme of JupyterLab.
DARK = {"dark"}
POINTER = np.array([(0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12)])


def photo(part):
    return Image.open(io.BytesIO(part.screenshot())).convert("RGB")


def save(picture, name):
    """With a palette, which takes a third of the room."""
    palette = picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    palette.save(FOLDER / f"{name}.png", optimize=True)


def film_drag(screen):
    """The threshold goes down, up and back, so that the film loops."""
    box, mouse, frames = screen.root.bounding_box(), screen.page.mouse, []
    start, y = centre(screen.slider)
    stops = [start, screen.along_track(0.42)[0], screen.along_track(0.8)[0], start]
    eased = (1 - np.cos(np.linspace(0, np.pi, 13)[1:])) / 2
    mouse.move(start, y)
    mouse.down()
    for x in np.interp(np.concatenate([leg + eased for leg in range(3)]), range(4), stops):
        mouse.move(x, y)
        screen.settle()
        frames.append(photo(screen.root))
        corners = SCALE * (POINTER + np.array([x - box["x"], y - box["y"]]))
        ImageDraw.Draw(frames[-1]).polygon(corners.ravel().tolist(), "black", "white")
    mouse.up()
    # One palette for all, or what stands still would flicker, and take room in every frame.
    colours = Image.fromarray(np.vstack(frames[::4])).quantize(128, Image.Quantize.MAXCOVERAGE, 1)
    *rest, first = (frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in frames)
    times = np.roll(([90] * (len(eased) - 1) + [900]) * 3, 1).tolist()
    first.save(FOLDER / "drag.gif", save_all=True, append_images=rest, duration=times, loop=0)


def photograph_file(lab, path, name):
    page = lab.page.context.browser.new_page(
        viewport={"width": WIDTH + 60, "height": 760}, device_scale_factor=SCALE
    )
    page.goto(path.as_uri())
    page.get_by_role("slider").wait_for()
    page.wait_for_timeout(500)
    save(photo(page), name)
    page.close()


def take(lab, folder, name, text):
    lab.execute(RUN.format(text=text))
    if name in FILES:
        return photograph_file(lab, folder / FILES[name], name)
    if lab.value("isinstance(w, Figure)"):
        lab.execute("w.savefig('figure.png', dpi=150)")
        return save(Image.open(folder / "figure.png"), name)
    if (name in DARK) != bool(lab.page.locator("body[data-jp-theme-light=false]").count()):
        lab.set_theme("Dark" if name in DARK else "Light")
    screen = lab.show(f"w.layout.width = '{WIDTH}px'")
    if name == "drag":
        return film_drag(screen)
    lab.page.mouse.move(0, 0)
    if name in GESTURES:
        GESTURES[name](screen)
    screen.settle()
    lab.page.wait_for_timeout(700)
    return save(photo(screen.root), name)


def main(wanted):
    texts = {}
    for page in PAGES:
        # A page that borrows another's picture has no example above it.
        texts |= {
            name: text for name, text in pictures_in(text_of(page)).items() if "```python" in text
        }
    with open_lab(pixel_ratio=SCALE) as lab, tempfile.TemporaryDirectory() as folder:
        lab.execute(f"import os; os.chdir({folder!r})")
        for name in wanted or texts:
            take(lab, Path(folder), name, texts[name])
            lab.clear()


if __name__ == "__main__":
    main(sys.argv[1:])
