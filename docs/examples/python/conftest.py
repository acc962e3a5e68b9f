import json
import subprocess
from contextlib import contextmanager
from functools import partial

import pytest


@pytest.fixture(scope="session")
def control():
    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    with subprocess.Popen(["codex-tape", "control"], **pipes) as server:

        def call(verb, **params):
            print(json.dumps({"id": 1, "method": verb, "params": params}), file=server.stdin, flush=True)
            response = json.loads(server.stdout.readline())
            assert "error" not in response, response["error"]
            return response["result"]

        yield call


@pytest.fixture
def open_tape(control, request, monkeypatch):
    @contextmanager
    def open_tape(**options):
        opened = control("open", file=f"tapes/{request.node.name}.jsonl", model="model.json", **options)
        for name, value in opened["env"].items():
            monkeypatch.setenv(name, value)
        tape = partial(control, tape=opened["tape"])
        try:
            yield tape
            findings = tape("verify")["findings"]
            assert not findings, "\n".join(finding["text"] for finding in findings)
        finally:
            tape("close")

    return open_tape
