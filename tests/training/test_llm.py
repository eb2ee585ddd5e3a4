import argparse
import threading

import pytest

from sentex_tf.errors import SentexError, UsageError
from tests.training.chat_server import serve
from training.llm import Client, Endpoint, LLMError, Prompt, add_llm_arguments, chosen_endpoint


@pytest.fixture
def server(monkeypatch, tmp_path):
    yield from serve(monkeypatch, tmp_path)


def ask(client, *questions):
    prompts = [Prompt("Repeat.", (("x", "x"),), question, 10) for question in questions]
    return client.ask(prompts, lambda _, reply: reply or None)


def test_replies_keep_their_order_and_are_paid_for_once(server):
    assert ask(Client(server.endpoint()), "a", "ü", "a") == ["a", "ü", "a"]
    later = Client(server.endpoint(timeout=5))
    assert ask(later, "ü", "c") == ["ü", "c"]
    assert (len(server.bodies), later.counts["cached"], later.counts["sent"]) == (3, 1, 1)
    ask(Client(server.endpoint(model="other")), "a")
    assert len(server.bodies) == 4
    roles = [turn["role"] for turn in server.bodies[0]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]


def test_nothing_is_sent_unless_an_endpoint_is_named(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    parser = argparse.ArgumentParser()
    add_llm_arguments(parser)
    with pytest.raises(UsageError, match="--llm-url"):
        Client(chosen_endpoint(parser.parse_args([])))
    monkeypatch.setenv("SENTEX_LLM_URL", server.url)
    with pytest.raises(UsageError, match="--llm-model"):
        Client(chosen_endpoint(parser.parse_args([])))
    flags = ["--llm-model=m", '--llm-parameters={"max_tokens": null, "top_k": 3}']
    ask(Client(chosen_endpoint(parser.parse_args(flags))), "a")
    assert server.bodies[0].keys() == {"model", "messages", "temperature", "top_k"}


@pytest.mark.parametrize("url", ["{}/v1", "http://me:secret@{}/v1", "http://{}/v1?key=secret"])
def test_a_bad_address_is_refused_without_being_shown(server, url):
    with pytest.raises(UsageError, match="--llm-url") as caught:
        Client(Endpoint(url=url.format(f"127.0.0.1:{server.server_port}"), model="m"))
    assert "secret" not in str(caught.value)


def test_only_our_own_key_goes_to_other_hosts_and_is_never_shown(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    ask(Client(server.endpoint()), "a")
    monkeypatch.setenv("SENTEX_LLM_KEY", "secret")
    server.reply = lambda _: 401
    with pytest.raises(LLMError, match="SENTEX_LLM_KEY") as caught:
        ask(Client(server.endpoint()), "b")
    assert server.keys == ["none", "secret"]
    assert "secret" not in str(caught.value)


def test_passing_failures_are_retried(server):
    replies = iter([429, 503, "at last"])
    server.reply = lambda _: next(replies)
    assert ask(Client(server.endpoint(retries=2)), "a") == ["at last"]


def test_a_stopped_run_keeps_the_replies_so_far(server):
    server.reply = lambda messages: 500 if messages[-1] == "b" else "fine"
    with pytest.raises(LLMError, match="status 500"):
        ask(Client(server.endpoint(concurrency=1)), "a", "b")
    server.reply = lambda _: "later"
    assert ask(Client(server.endpoint()), "a", "b") == ["fine", "later"]


def test_a_silent_server_times_out(server):
    release = threading.Event()
    server.reply = lambda _: release.wait() and "late"
    try:
        with pytest.raises(LLMError, match="--llm-timeout"):
            ask(Client(server.endpoint(timeout=0.05)), "a")
    finally:
        release.set()


def test_concurrency_is_used_and_bounded(server):
    together, slots, crowded = threading.Barrier(3, timeout=60), threading.Semaphore(3), []

    def reply(_):
        crowded.append(not slots.acquire(blocking=False))
        together.wait()
        slots.release()
        return "ok"

    server.reply = reply
    assert ask(Client(server.endpoint(concurrency=3)), *"abcdefghi") == ["ok"] * 9
    assert not any(crowded)


def test_unusable_replies_are_counted_and_reported(server, caplog):
    replies = {
        "empty": {"message": {"content": None}},
        "cut": {"message": {"content": "half a sen"}, "finish_reason": "length"},
        "cut later": {"message": {"content": "one\ntw"}, "finish_reason": "length"},
        "thinks": "<think>Hm.</think>\nanswer",
        "too long": 400,
    }
    server.reply = lambda messages: replies[messages[-1]]
    client = Client(server.endpoint())
    assert ask(client, *replies) == [None, None, "one", "answer", None]
    assert (client.counts["unparsed"], client.counts["refused"]) == (2, 1)
    assert "2 of 4 replies could not be parsed" in caplog.text
    assert "1 request(s) got no reply" in caplog.text


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [(400, "--llm-parameters"), (404, "/v1"), (307, "status 307"), (b"<html>", "chat completion")],
)
def test_a_wrong_endpoint_stops_the_run(server, reply, remedy):
    server.reply = lambda _: reply
    with pytest.raises(LLMError, match=remedy):
        ask(Client(server.endpoint()), "a")
    assert len(server.bodies) == 1


def test_a_damaged_cache_is_named(server, tmp_path):
    client = Client(server.endpoint())
    (tmp_path / "cache/results/llm.sqlite").write_text("not a database" * 100)
    with pytest.raises(SentexError, match=r"llm\.sqlite.*Delete it"):
        ask(client, "a")
