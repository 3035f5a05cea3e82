"""One server's chat completions: who gets the key, and which faults end a run."""

import os
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from rtseg_bench import InputError
from rtseg_segmenters.prompted.options import PromptedOptions
from rtseg_segmenters.prompted.prompt import Message

try:
    import openai
except ImportError:
    raise InputError("prompted needs its extra: in the clone, pip install '.[prompted]'") from None

_OPENAI = "https://api.openai.com/v1"
_PLAIN_HEADERS = ("accept", "connection", "content-", "host", "user-agent")
_REFUSALS = (400, 422, 501)
"""How a server says that it does not take a request's fields."""


class RequestError(Exception):
    """It fails one trace."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Server:
    def __init__(self, options: PromptedOptions, counts: Counter[str]) -> None:
        self._url, self._counts = options.base_url, counts
        self._parameters = {"temperature": 0} | options.parameters
        self._key = api_key(options)
        self._lock = threading.Lock()
        self._structured: bool | None = None
        """Whether it takes a JSON schema; None until a request has succeeded."""
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            max_retries=options.retries,
            timeout=openai.Timeout(options.timeout, connect=10),
            # A redirect would take the traces elsewhere, and so would a proxy for this machine.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False,
                trust_env=not _is_local(self._url),
                event_hooks={"request": [self._own_headers_only]},
            ),
        )
        self.model_name = options.model_name or self._only_model()

    def complete(self, messages: Sequence[Message], schema: dict[str, Any]) -> str:
        """The reply's text. It follows `schema` only if the server can hold it to that."""
        if self._structured is not False:
            wanted = {"name": "labels", "strict": True, "schema": schema}
            try:
                reply = self._chat(messages, {"type": "json_schema", "json_schema": wanted})
            except RequestError as error:
                if self._structured or error.status not in _REFUSALS:
                    raise
            else:
                self._structured = True
                return reply
        reply = self._chat(messages, None)
        self._structured = bool(self._structured)
        return reply

    def _chat(self, messages: Sequence[Message], response_format: dict[str, Any] | None) -> str:
        fields = {"model": self.model_name, "messages": messages}
        body = fields | {"response_format": response_format} | self._parameters
        answer = self._send("/chat/completions", {k: v for k, v in body.items() if v is not None})
        try:
            completion = _Completion.model_validate(answer)
        except ValidationError:
            raise RequestError(f"not a chat completion: {self._quoted(answer)}") from None
        with self._lock:
            self._counts.update(requests=1, **{k: n for k, n in completion.usage or () if n})
        return completion.choices[0].message.content or ""

    def _only_model(self) -> str:
        names = []
        with suppress(RequestError, LookupError, TypeError):
            names = [str(model["id"]) for model in self._send("/models")["data"]]
        if len(names) != 1:
            listed = self._quoted(", ".join(names)) or "no model"
            raise InputError(f"prompted needs --model, since {self._url} lists {listed}")
        return names[0]

    def _send(self, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            if body is None:
                return self._client.get(path, cast_to=object)
            return self._client.post(path, body=body, cast_to=object)
        except openai.APIStatusError as error:
            status = error.status_code
            said = f"{self._url}{path} answered {status}: {self._quoted(error.body or '')}"
            if status == 401:
                sent = "check the key" if self._key else "no key was sent"
                raise InputError(f"{said} ({sent}; api_key_env names its variable)") from None
            if status < 400:
                raise InputError(f"{said} (no redirect is followed; correct base_url)") from None
            if status in (404, 405) and body:
                raise InputError(f"{said} (check base_url and --model)") from None
            raise RequestError(said, status) from None
        except (openai.APIError, ValueError) as error:
            cause = error.__cause__ or error
            said = f"no answer from {self._url}: {type(cause).__name__} {self._quoted(cause)}"
            # By name, since the client's versions are built on different HTTP libraries.
            unreachable = type(cause).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError")
            raise (InputError if unreachable else RequestError)(said) from None

    def _quoted(self, said: object) -> str:
        """Some servers repeat the key that they were sent."""
        return (str(said).replace(self._key, "***") if self._key else str(said))[:300]

    def _own_headers_only(self, request: Any) -> None:
        """The client adds an account's headers from OPENAI_* variables, whatever the address."""
        if not _shares_openai_account(self._url):
            for name in [name for name in request.headers if not name.startswith(_PLAIN_HEADERS)]:
                del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"


def api_key(options: PromptedOptions) -> str:
    """Empty for a server that gets none."""
    if options.api_key_env:
        # The messages leave the name out, in case the key itself was typed there.
        if not (key := os.environ.get(options.api_key_env, "").strip()):
            raise InputError("api_key_env must name an environment variable that is set")
    elif _shares_openai_account(options.base_url):
        key = os.environ.get("OPENAI_API_KEY", "").strip()
    else:
        return ""
    if not (key.isascii() and key.isprintable()):
        raise InputError("the API key holds a character that no key has; copy it again")
    return key


def _shares_openai_account(url: str) -> bool:
    """Whether OPENAI_API_KEY is meant for this server, or at least stays on this machine."""
    meant = os.environ.get("OPENAI_BASE_URL", "").strip() or _OPENAI
    return _is_local(url) or urlsplit(url)[:2] == urlsplit(meant)[:2]


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost"
