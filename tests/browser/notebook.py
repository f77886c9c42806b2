"""A notebook open in JupyterLab or Notebook 7, driven as a person would."""

import ast
import textwrap
import time

import nbformat

from .screen import Screen

_PANEL = "window.jupyterapp.shell.currentWidget"

_EXECUTE = f"""async ([code, expression]) => {{
  const request = {{code, silent: true, user_expressions: {{value: expression}}}};
  const late = new Promise((_, fail) => setTimeout(fail, 120_000, "The kernel did not answer"));
  const {{done}} = {_PANEL}.sessionContext.session.kernel.requestExecute(request);
  const {{content}} = await Promise.race([done, late]);
  return content.status === "ok" ? content.user_expressions.value : content;
}}"""

_RUN_CELL = f"""async ([source, wait]) => {{
  const notebook = {_PANEL}.content;
  const last = notebook.widgets.length;
  notebook.model.sharedModel.insertCell(last, {{cell_type: "code", source, metadata: {{trusted: true}}}});
  notebook.activeCellIndex = last;
  const running = window.jupyterapp.commands.execute("notebook:run-cell");
  if (wait) await running;
  const outputs = notebook.widgets[last].model.outputs.toJSON();
  return outputs.filter((each) => each.output_type === "error").flatMap((each) => each.traceback);
}}"""


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(textwrap.dedent(source).strip()) for source in sources]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


class Notebook:
    def __init__(self, page, address):
        self.page = page
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        page.goto(address)
        self._wait_for_kernel()

    def _wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'", timeout=90_000)
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        self.execute("")

    def command(self, name, arguments=None):
        run = "async ([name, given]) => { await window.jupyterapp.commands.execute(name, given) }"
        self.page.evaluate(run, [name, arguments or {}])

    def reload(self):
        self.command("docmanager:save")
        self.page.reload()
        self._wait_for_kernel()

    def restart(self):
        self.page.evaluate(f"{_PANEL}.sessionContext.restartKernel()")
        self._wait_for_kernel()

    def set_theme(self, name):
        self.command("apputils:change-theme", {"theme": f"JupyterLab {name}"})
        self.page.locator(f"body[data-jp-theme-name='JupyterLab {name}']").wait_for(
            state="attached"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def run(self, source, wait=True):
        """Runs the source in a new cell."""
        traceback = self.page.evaluate(_RUN_CELL, [textwrap.dedent(source).strip(), wait])
        assert not traceback, "\n".join(traceback)

    def show(self, source):
        """Runs source that makes a widget `w`, and returns that widget on screen."""
        self.execute(source)
        count = self.page.locator(".cmw-host").count()
        self.run("w")
        screen = Screen(self.page.locator(".cmw-host > .cmw").nth(count))
        screen.root.scroll_into_view_if_needed()
        screen.settle()
        return screen

    def execute(self, code, expression="None"):
        """Runs code in the kernel, outside any cell, and returns the expression's value."""
        reply = self.page.evaluate(_EXECUTE, [textwrap.dedent(code), f"repr(({expression}))"])
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return ast.literal_eval(ast.literal_eval(reply["data"]["text/plain"]))

    def value(self, expression):
        return self.execute("", expression)

    def expect(self, expression, wanted):
        """The kernel hears of an interaction a moment after it."""
        eventually(lambda: self.value(expression), wanted)

    def clear(self):
        self.execute("import ipywidgets; ipywidgets.Widget.close_all()")
        self.page.evaluate(
            f"""() => {{
              const cells = {_PANEL}.content.model.sharedModel;
              cells.insertCell(0, {{cell_type: "code", source: ""}});
              cells.deleteCellRange(1, cells.cells.length);
            }}"""
        )

    def cell_count(self):
        return self.page.evaluate(f"{_PANEL}.content.widgets.length")


def eventually(read, wanted, seconds=10):
    deadline = time.monotonic() + seconds
    while (found := read()) != wanted and time.monotonic() < deadline:
        time.sleep(0.03)
    assert found == wanted
