# RUN: %pytest %s
"""A real LNT server accepts the reports of several revisions, and detects the regression."""

import re
import socket
import subprocess
import urllib.request

import pytest
from harness import BUILD_DIR, FAKE_CLOCK, run_bench_opt
from sshd import wait_until
from suite_cases import write_suite

LNT = BUILD_DIR / "lnt-venv/bin/lnt"


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def server_url():
    subprocess.run([LNT, "create", "instance"], check=True, capture_output=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [LNT, "runserver", "instance", "--hostname=127.0.0.1", f"--port={port}"]
    with subprocess.Popen(command) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}/db_default/v4/nts"
        finally:
            server.terminate()


def test_regression_is_read_back(server_url, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for revision, microseconds in [(9, 100), (10, 100), (11, 105)]:
        write_suite("kernels", {"steady": 50, "sub/changed": microseconds, "broken": "invalid"})
        options = [FAKE_CLOCK, f"--label=revision={revision}", "--format=lnt", "-o", "report.json"]
        run_bench_opt("kernels", *options, status=1)
        subprocess.run([LNT, "submit", f"{server_url}/submitRun", "report.json"], check=True)

    with urllib.request.urlopen(f"{server_url}/3/text_report") as response:
        report = response.read().decode()
    assert "Performance Regressions: 1 " in report
    assert re.search(r"Performance Regressions - score\s+-+\s+sub/changed: -4.76%", report)
    assert re.search(r"Existing Failures - execution_time\s+-+\s+broken", report)
