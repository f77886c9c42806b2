"""Real notebook servers on loopback, and a real Chromium."""

import importlib.util
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest


def needs(host):
    """Skips a test whose host is not installed, except under CI, where it fails."""
    may_skip = importlib.util.find_spec(host) is None and not os.environ.get("CI")
    return pytest.mark.skipif(may_skip, reason=f"install the hosts extra to test {host}")


def launch_chromium(playwright):
    """The Chromium on PATH, or else Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=path, args=["--js-flags=--expose-gc"])


@contextmanager
def serve(folder, module, *arguments):
    """Runs `python -m module`, with {port} in its arguments filled in, and yields its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # Nothing of the developer's own Jupyter set-up is read or changed.
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR", "XDG_CONFIG_HOME")
    environment = os.environ | {name: str(folder / f".{name.lower()}") for name in homes}
    environment["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    command = [sys.executable, "-m", module, *(each.format(port=port) for each in arguments)]
    log = folder / f".{module}.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        _wait_for(port, server, log)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        try:
            server.wait(15)
        except subprocess.TimeoutExpired:
            server.kill()


def _wait_for(port, server, log):
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


@contextmanager
def serve_jupyter(folder, module):
    """Yields a function from a path on the server to its address."""
    token = secrets.token_hex(16)
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port={port}"]
    options += [f"--IdentityProvider.token={token}", "--expose-app-in-browser"]
    options += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    settings = folder / ".jupyter_config_dir/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with serve(folder, module, *options) as address:
        yield lambda path: f"{address}/{path}{'&' if '?' in path else '?'}token={token}"
