"""JupyterLab in Firefox and in WebKit, Safari's engine. WebKit needs a display, such as xvfb-run's."""

import base64
import io

import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from ..notebook import eventually, write_notebook
from ..servers import program, serve_jupyter
from .reporting import reported, reporter

BINARY = "w = W(['no', 'no', 'yes', 'yes'], y_score=[0.1, 0.6, 0.4, 0.9], pos_label='yes')"
MANY = "w = W([*range(300)] * 2, [*range(300), *range(1, 300), 0], labels=range(300))"

# WebKit asks where to save in a dialog that no driver can answer, so the file is read on its way.
KEEP_FILES = """const make = URL.createObjectURL;
URL.createObjectURL = (blob) => { window.lastBlob = blob; return make(blob) }"""
READ_FILE = """const reader = new FileReader();
reader.onload = () => arguments[0](reader.result);
reader.readAsDataURL(window.lastBlob)"""


def firefox(folder):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "network.dns.disabled": True,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit(folder):
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


@pytest.fixture(scope="module")
def jupyterlab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    with serve_jupyter(folder, "jupyterlab") as address:
        yield folder, address


@pytest.fixture(params=[firefox, webkit])
def show(request, jupyterlab, tmp_path):
    """From source that makes `w` to that widget on screen. It reports to the file "heard"."""
    folder, address = jupyterlab
    driver = request.param(tmp_path)

    def show(source):
        name = tmp_path.name
        cell = f"from cmwidget import ConfusionMatrixWidget as W\n{source}{reporter(tmp_path / 'heard')}w"
        write_notebook(folder / f"{name}.ipynb", cell)
        driver.set_window_size(1366, 1300)
        driver.get(address(f"lab/workspaces/{name}/tree/{name}.ipynb"))
        wait = WebDriverWait(driver, 120)
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        is_ready = f"return {kernel}?.connectionStatus === 'connected' && !document.querySelector('#jupyterlab-splash')"
        wait.until(lambda _: driver.execute_script(is_ready))
        driver.execute_script("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        wait.until(lambda _: with_role(driver, "rowheader"))
        # The view takes its size from its first frames.
        for _ in range(5):
            driver.execute_async_script("requestAnimationFrame(arguments[0])")
        return driver, driver.find_element(By.CSS_SELECTOR, "[aria-label='Confusion matrix']")

    yield show
    driver.quit()


def with_role(parent, role):
    return parent.find_elements(By.CSS_SELECTOR, f"[role={role}]")


def press(root, name):
    path = f".//button[normalize-space()='{name}' or @aria-label='{name}']"
    WebDriverWait(root, 20).until(lambda _: root.find_element(By.XPATH, path)).click()


def picture_in(address):
    return Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB")


def has_blue_and_orange(picture):
    tints = [red - blue for _, (red, _, blue) in picture.getcolors(10**7)]
    return min(tints) < -60 and max(tints) > 60


def test_drag_reorder_select_and_save(show, tmp_path):
    driver, root = show(BINARY)
    heard = tmp_path / "heard"

    slider = with_role(root, "slider")[0]
    ActionChains(driver).click_and_hold(slider).move_by_offset(40, 0).move_by_offset(
        60, 0
    ).release().perform()
    dragged = float(
        root.find_element(By.CSS_SELECTOR, "[aria-label='Threshold value']").get_property("value")
    )
    assert dragged > 0.6
    eventually(lambda: reported(heard)["threshold"], dragged)

    first, second = with_role(root, "rowheader")[:2]
    ActionChains(driver).click_and_hold(first).move_by_offset(0, 10).move_to_element(
        second
    ).release().perform()
    eventually(lambda: reported(heard)["labels"], ["yes", "no"])

    row = with_role(root, "rowheader")[0].find_element(By.XPATH, "..")
    ActionChains(driver).click(with_role(row, "gridcell")[1]).perform()
    eventually(lambda: reported(heard)["selected_cell"], ("yes", "no"))
    assert not root.parent.find_element(By.CLASS_NAME, "cmw-still").is_displayed()

    driver.execute_script(KEEP_FILES)
    press(root, "More options")
    eventually(lambda: len(root.find_elements(By.CSS_SELECTOR, "[role=dialog] :focus")), 1)
    press(root, "PNG")
    eventually(lambda: driver.execute_script("return window.lastBlob?.type"), "image/png")
    assert has_blue_and_orange(picture_in(driver.execute_async_script(READ_FILE)))
    if driver.name == "firefox":
        eventually(lambda: len(list(tmp_path.glob("*.png"))), 1)


def zoom_in(driver, root, canvas):
    if driver.name != "firefox":
        # WebKit's driver cannot hold a key while it turns the wheel.
        for _ in range(5):
            press(root, "Zoom in")
        return
    # Apart, since Selenium does not keep a chain's keys in step with its wheel.
    ActionChains(driver).move_to_element(canvas).key_down(Keys.CONTROL).perform()
    for _ in range(7):
        ActionChains(driver).scroll_from_origin(
            ScrollOrigin.from_element(canvas), 0, -100
        ).perform()
    ActionChains(driver).key_up(Keys.CONTROL).perform()


def test_the_canvas_zooms_and_selects(show, tmp_path):
    driver, root = show(MANY)
    canvas = with_role(root, "grid")[0].find_element(By.TAG_NAME, "canvas")

    def names():
        read = "return [...arguments[0].querySelectorAll('[role=rowheader]')].map((each) => parseInt(each.textContent))"
        return driver.execute_script(read, with_role(root, "grid")[0])

    assert max(names()) - min(names()) > 250
    zoom_in(driver, root, canvas)
    eventually(lambda: max(names()) - min(names()) < 50, True)
    assert has_blue_and_orange(
        picture_in(driver.execute_script("return arguments[0].toDataURL()", canvas))
    )

    middle = (min(names()) + max(names())) / 2
    assert middle == pytest.approx(150, abs=5)
    ActionChains(driver).click(canvas).perform()
    eventually(
        lambda: reported(tmp_path / "heard")["selected_cell"],
        pytest.approx((middle, middle), abs=2),
    )
