"""Real notebook servers on loopback, and a real Chromium."""

import importlib.util
import os
import secrets
import shutil
import signal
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


def program(name):
    path = shutil.which(name)
    assert path, f"This test needs {name} on PATH. `.ci/run` installs it."
    return path


def launch_chromium(playwright):
    """The Chromium on PATH, or else Playwright's own."""
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=path, args=["--js-flags=--expose-gc"])


@contextmanager
def serve_program(folder, command, **variables):
    """Runs the command, with {port} in its arguments filled in, and yields its address."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # Nothing of the developer's own Jupyter set-up is read or changed.
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR", "XDG_CONFIG_HOME")
    homes += ("XDG_DATA_HOME", "JUPYTER_RUNTIME_DIR")
    environment = (
        os.environ | variables | {name: str(folder / f".{name.lower()}") for name in homes}
    )
    environment["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    command = [each.format(port=port) for each in command]
    log = folder / f".{port}.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        _wait_for(port, server, log)
        yield f"http://127.0.0.1:{port}"
    finally:
        _terminate(server)
        try:
            server.wait(15)
        except subprocess.TimeoutExpired:
            server.kill()


def serve(folder, module, *arguments):
    return serve_program(folder, [sys.executable, "-m", module, *arguments])


def _terminate(server):
    """With its children, where that is possible: code-server is started by a script."""
    if os.name == "posix" and server.poll() is None:
        os.killpg(server.pid, signal.SIGTERM)
    else:
        server.terminate()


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
