import pytest
from client import CodexError, ask, plan, stream


def test_has_no_plan_when_logged_out(open_tape):
    with open_tape(account={"type": "none"}):
        assert plan() is None


def test_reports_a_refused_turn(open_tape):
    refusal = {"at": "turn/start", "error": {"code": -32603, "message": "Out of memory"}}
    with open_tape(edits=[refusal]), pytest.raises(CodexError, match="Out of memory"):
        ask("Greet me in French")


def test_sends_the_prompt_to_one_server(open_tape):
    with open_tape() as tape:
        ask("Greet me in French")

        [turn] = tape("sent", method="turn/start")["frames"]
        assert turn["params"]["input"] == [{"type": "text", "text": "Greet me in French"}]
        [launch] = tape("launches")["launches"]
        assert launch["args"] == ["app-server"]


def test_streams_the_answer(open_tape):
    with open_tape(edits=[{"at": "item/agentMessage/delta", "nth": 2, "hold": "rest"}]) as tape:
        answer = stream("Greet me in French")
        assert next(answer) == "Bonjour, "

        tape("waitFor", hold="rest")
        tape("release", hold="rest")
        assert list(answer) == ["ça va ?"]


def test_starts_nothing_for_an_empty_prompt(open_tape):
    with open_tape(expectLaunch=False), pytest.raises(ValueError):
        ask(" ")
