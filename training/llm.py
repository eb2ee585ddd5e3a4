"""A client for any OpenAI-compatible chat endpoint. It sends nothing unless one is named."""

import argparse
import json
import logging
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlsplit

from sentex_tf.commands import one_line
from sentex_tf.errors import SentexError, UsageError, require
from sentex_tf.models.tokens import encodable
from training.cache import Store, digest

logger = logging.getLogger(__name__)

URL_VARIABLE, MODEL_VARIABLE, KEY_VARIABLE = "SENTEX_LLM_URL", "SENTEX_LLM_MODEL", "SENTEX_LLM_KEY"
# These statuses object to one request, such as a prompt that is too long.
_REFUSALS = (400, 413, 422)
# So many refusals with no reply at all mean that every request is at fault.
_MOST_FIRST_REFUSALS = 8

T = TypeVar("T")


class LLMError(SentexError):
    """The endpoint cannot be reached, or will not answer."""


class _RefusedError(LLMError):
    """The endpoint will not answer one request."""


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """Where requests go, and how patiently.

    Attributes:
        parameters: Fields added to each request's body; None takes one of ours out.
        timeout: Seconds for one attempt.
        retries: Further attempts after a time-out, a lost connection, or status 429 or 5xx.
        concurrency: The most requests that are under way at once.
    """

    url: str | None = None
    model: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    timeout: float = 120.0
    retries: int = 4
    concurrency: int = 4


@dataclass(frozen=True)
class Prompt:
    """One request.

    Attributes:
        examples: Questions with their answers, sent as earlier turns of the chat.
        seed: Given, the reply is sampled; otherwise it is the likeliest one.
    """

    instruction: str
    examples: tuple[tuple[str, str], ...]
    question: str
    max_tokens: int
    seed: int | None = None


def add_llm_arguments(parser: argparse.ArgumentParser) -> None:
    from training.arguments import at_least

    add = parser.add_argument_group(
        "language model",
        f"Your sentences are sent to this endpoint. Its key is read from {KEY_VARIABLE}.",
    ).add_argument
    add("--llm-url", metavar="URL", help=f"an OpenAI-compatible API (default: ${URL_VARIABLE})")
    add("--llm-model", metavar="NAME", help=f"default: ${MODEL_VARIABLE}")
    add("--llm-parameters", type=_json_object, metavar="JSON", help="added to each request")
    add("--llm-timeout", type=at_least(0.01, float), metavar="SECONDS", help="default: 120")
    add("--llm-retries", type=at_least(0), metavar="N", help="default: 4")
    add("--llm-concurrency", type=at_least(1, below=257), metavar="N", help="default: 4")


def chosen_endpoint(arguments: argparse.Namespace) -> Endpoint:
    chosen: dict[str, Any] = {
        "url": os.environ.get(URL_VARIABLE),
        "model": os.environ.get(MODEL_VARIABLE),
    }
    for name, value in vars(arguments).items():
        if name.startswith("llm_") and value is not None:
            chosen[name.removeprefix("llm_")] = value
    return Endpoint(**chosen)


def _json_object(text: str) -> dict[str, Any]:
    try:
        return dict(**json.loads(text))
    except (ValueError, TypeError):
        raise argparse.ArgumentTypeError('must be a JSON object, as {"top_p": 0.9}') from None


class Client:
    """Asks many prompts at once and keeps every reply on disk.

    Attributes:
        counts: Distinct prompts so far that were `sent` or `cached`, and how many of them the
            endpoint `refused` or answered with something `unparsed`.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.url = _checked_url(endpoint.url)
        if not endpoint.model:
            raise UsageError(f"Name the model at {self.url} with --llm-model or {MODEL_VARIABLE}.")
        self.endpoint = endpoint
        self.counts = Counter(sent=0, cached=0, refused=0, unparsed=0)
        self._key = _key(self.url)
        self._openai = require("openai", "llm")
        self._store = Store("llm")

    def ask(
        self, prompts: Sequence[Prompt], parse: Callable[[int, str], T | None]
    ) -> list[T | None]:
        """Return `parse(index, reply)` for each prompt; None where that or the endpoint gave up."""
        bodies = [self._body(prompt) for prompt in prompts]
        keys = [digest(self.url, body) for body in bodies]
        replies = self._store.read(keys)
        self.counts["cached"] += len(replies)
        if missing := {k: body for k, body in zip(keys, bodies, strict=True) if k not in replies}:
            self._send_all(missing, replies)
        results = [
            parse(index, _finished_text(replies[key])) if key in replies else None
            for index, key in enumerate(keys)
        ]
        failed = {
            k: replies[k] for k, r in zip(keys, results, strict=True) if r is None and k in replies
        }
        self.counts["unparsed"] += len(failed)
        if failed:
            logger.warning(
                "%d of %d replies could not be parsed and are not used (%d were cut short). "
                "The first: %r",
                *(len(failed), len(replies), sum(reply["cut"] for reply in failed.values())),
                one_line(next(iter(failed.values()))["text"])[:100],
            )
        return results

    def _body(self, prompt: Prompt) -> dict[str, Any]:
        turns = [("system", prompt.instruction)]
        for question, answer in prompt.examples:
            turns += [("user", question), ("assistant", answer)]
        turns.append(("user", prompt.question))
        body = {
            "max_tokens": prompt.max_tokens,
            "temperature": 0.0 if prompt.seed is None else 0.9,
            "seed": prompt.seed,
            **self.endpoint.parameters,
            "model": self.endpoint.model,
            "messages": [{"role": role, "content": encodable(text)} for role, text in turns],
        }
        return {name: value for name, value in body.items() if value is not None}

    def _send_all(self, bodies: Mapping[str, dict[str, Any]], replies: dict[str, Any]) -> None:
        from tqdm import tqdm

        endpoint = self.endpoint
        logger.info("Sending %d request(s) to %s at %s.", len(bodies), endpoint.model, self.url)
        api = self._openai.OpenAI(
            base_url=self.url,
            api_key=self._key or "none",
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
            # A redirect would take the text to a host that the user did not name.
            http_client=self._openai.DefaultHttpxClient(follow_redirects=False),
        )
        refusals = []
        with api, ThreadPoolExecutor(endpoint.concurrency) as pool:
            try:
                jobs = {pool.submit(self._send, api, k, body): k for k, body in bodies.items()}
                done = as_completed(jobs)
                for job in tqdm(done, "Asking", len(jobs), leave=False, disable=None):
                    self.counts["sent"] += 1
                    try:
                        replies[jobs[job]] = job.result()
                    except _RefusedError as refusal:
                        refusals.append(refusal)
                        if not replies and len(refusals) == min(_MOST_FIRST_REFUSALS, len(jobs)):
                            raise
            finally:
                pool.shutdown(cancel_futures=True)
        self.counts["refused"] += len(refusals)
        if refusals:
            logger.warning("%d request(s) got no reply. %s", len(refusals), refusals[0])

    def _send(self, api: Any, key: str, body: dict[str, Any]) -> dict[str, Any]:
        openai = self._openai
        try:
            response = api.chat.completions.with_raw_response.create(
                model=body["model"], messages=body["messages"], extra_body=body
            )
        except openai.APIStatusError as error:
            raise self._status_error(error.status_code, error.message) from error
        except openai.APITimeoutError as error:
            raise LLMError(
                f"{self.url} did not answer within {self.endpoint.timeout:g} s. Raise "
                "--llm-timeout or lower --llm-concurrency; the replies so far are kept."
            ) from error
        except openai.APIConnectionError as error:
            raise LLMError(
                f"Cannot reach {self.url} ({error.__cause__ or error}). Start the server, or "
                "correct --llm-url; the replies so far are kept."
            ) from error
        try:
            choice = json.loads(response.content)["choices"][0]
            text = (choice["message"].get("content") or "").strip()
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise LLMError(
                f"{self.url} answered with something other than a chat completion. Check "
                "--llm-url, which usually ends in /v1."
            ) from error
        reply = {"text": text, "cut": choice.get("finish_reason") == "length"}
        # Here rather than in the caller, so that replies under way at Ctrl-C are kept too.
        self._store.write({key: reply})
        return reply

    def _status_error(self, status: int, message: str) -> LLMError:
        if self._key:
            message = message.replace(self._key, "KEY")
        said = one_line(message.removeprefix(f"Error code: {status}").lstrip(" -"))[:200]
        cause = f"{self.url} answered with status {status}" + (f" ({said})." if said else ".")
        if status in _REFUSALS:
            return _RefusedError(f"{cause} Check --llm-model and --llm-parameters.")
        if status in (401, 403):
            return LLMError(f"{cause} Set {KEY_VARIABLE} to a key that it accepts.")
        if status == 429 or status >= 500:
            return LLMError(
                f"{cause} Run again later or lower --llm-concurrency; the replies so far are kept."
            )
        return LLMError(f"{cause} Check --llm-model, and --llm-url, which usually ends in /v1.")


def _checked_url(url: str | None) -> str:
    if not url:
        raise UsageError(
            "This needs a language model, and none is named. Give --llm-url (such as "
            "http://localhost:8080/v1) and --llm-model, "
            f"or set {URL_VARIABLE} and {MODEL_VARIABLE}."
        )
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise UsageError("--llm-url is not a web address. Give one like http://localhost:8080/v1.")
    if "@" in parts.netloc or parts.query:
        raise UsageError(f"--llm-url takes no password or query. Put the key in {KEY_VARIABLE}.")
    return url.rstrip("/").removesuffix("/chat/completions")


def _key(url: str) -> str:
    # OpenAI's own variable is often set for other programs; other hosts must not get its value.
    own = url.startswith("https://api.openai.com/") and os.environ.get("OPENAI_API_KEY")
    key = (os.environ.get(KEY_VARIABLE) or own or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{KEY_VARIABLE} holds characters that no key has. Set it again.")
    return key


def _finished_text(reply: Mapping[str, Any]) -> str:
    """Return a reply without the model's thinking, and without a last line that was cut off."""
    text: str = reply["text"]
    if text.startswith("<think>"):
        text = text.partition("</think>")[2]
    return (text.rpartition("\n")[0] if reply["cut"] else text).strip()
