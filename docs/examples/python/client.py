"""A small client of `codex app-server`. It starts the `codex` on PATH, and knows nothing of codex-tape."""

import itertools
import json
import os
import subprocess


class CodexError(Exception):
    pass


class Codex:
    def __enter__(self):
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.server = subprocess.Popen(["codex", "app-server"], **pipes)
        self.ids = itertools.count(1)
        self.request("initialize", clientInfo={"name": "example", "version": "1.0.0"})
        return self

    def __exit__(self, *_):
        self.server.communicate()

    def request(self, method, **params):
        request = {"id": next(self.ids), "method": method, "params": params}
        print(json.dumps(request), file=self.server.stdin, flush=True)
        response = next(frame for frame in self.frames() if frame.get("id") == request["id"])
        if "error" in response:
            raise CodexError(response["error"]["message"])
        return response["result"]

    def frames(self):
        yield from map(json.loads, self.server.stdout)
        raise CodexError("Codex exited")


def plan():
    """The plan of the account that is logged in, if there is one."""
    with Codex() as codex:
        account = codex.request("account/read")["account"]
        return account and account["planType"]


def stream(prompt):
    """Runs one turn, and yields the answer piece by piece."""
    if not prompt.strip():
        raise ValueError("The prompt is empty")
    with Codex() as codex:
        thread = codex.request("thread/start", cwd=os.getcwd())["thread"]
        codex.request("turn/start", threadId=thread["id"], input=[{"type": "text", "text": prompt}])
        for frame in codex.frames():
            if frame.get("method") == "item/agentMessage/delta":
                yield frame["params"]["delta"]
            elif frame.get("method") == "turn/completed":
                return


def ask(prompt):
    return "".join(stream(prompt))
