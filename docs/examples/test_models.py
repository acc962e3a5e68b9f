# codex-tape check --baseline 0.147.0 --codex 0.177.4 -- python3 test_models.py
import enum
import json
import subprocess


class Modality(enum.Enum):
    """A closed enum, as a generator writes it from a release's schema."""

    TEXT = "text"
    IMAGE = "image"


with subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

    def request(id, method, **params):
        server.stdin.write(json.dumps(dict(id=id, method=method, params=params)).encode() + b"\n")
        server.stdin.flush()
        return next(frame for frame in map(json.loads, server.stdout) if frame.get("id") == id)["result"]

    request(1, "initialize", clientInfo={"name": "example", "version": "1.0.0"})
    for model in request(2, "model/list", includeHidden=True)["data"]:
        assert Modality.TEXT in [Modality(name) for name in model["inputModalities"]]
