"""Models by name. The hub is played by a server that the test starts."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.oracle import marian
from tests.support.program import ROOT, lesto, python, refusal

NAME = "someone/opus-mt-it-en"


@pytest.fixture
def hub(tmp_path):
    """The model's folder, the paths asked for, and an environment that leads there."""
    folder, asked = marian(tmp_path / "served", "pickles"), []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            file = folder / self.path.rpartition("/")[2]
            known = self.path.startswith(f"/{NAME}/resolve/")
            body = file.read_bytes() if known and file.exists() else b""
            self.send_response(200 if body else 404)
            self.send_header(
                "X-Error-Code", "" if body else "EntryNotFound" if known else "RepoNotFound"
            )
            self.send_header("X-Repo-Commit", "1" * 40)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "home"),
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_PROGRESS_BARS": "1",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
            "PYTHONPATH": str(ROOT / "build/package"),
        }
        yield folder, asked, environment
        server.shutdown()


def packaged(*args, environment, **options):
    command = [sys.executable, "-m", "lesto", *args]
    return subprocess.run(
        command,
        input="Ciao.\n",
        capture_output=True,
        text=True,
        env=os.environ | environment,
        **options,
    )


def test_the_command_downloads_once_and_then_needs_no_network(hub):
    folder, asked, environment = hub
    expected = lesto("translate", folder, stdin="Ciao.\n").stdout
    assert f"hf download {NAME}" in refusal("translate", NAME, env=os.environ | environment)
    assert packaged("translate", NAME, environment=environment).stdout == expected
    asked.clear()
    assert packaged("translate", NAME, environment=environment).stdout == expected
    assert (
        lesto("translate", NAME, stdin="Ciao.\n", env=os.environ | environment).stdout == expected
    )
    assert asked == []


def test_the_package_downloads(hub):
    folder, _, environment = hub
    script = "import lesto, sys; print(lesto.Translator(sys.argv[1]).translate(['Ciao.'])[0])"
    assert (
        python("-c", script, NAME, **environment)
        == lesto("translate", folder, stdin="Ciao.").stdout
    )


def test_a_wrong_name_is_one_line_and_a_wrong_path_stays_on_the_machine(hub, tmp_path):
    _, asked, environment = hub
    result = packaged("translate", "served/typo", environment=environment, cwd=tmp_path)
    assert ("no model folder" in result.stderr, asked) == (True, [])
    result = packaged("translate", "someone/absent", environment=environment)
    assert result.returncode == 1
    assert result.stderr.startswith(
        "lesto: someone/absent is not a folder, and cannot be downloaded"
    )
    assert result.stderr.count("\n") == 1
