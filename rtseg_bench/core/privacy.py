"""Keeping secrets and the traces' text out of whatever is saved or shared."""

import re
from typing import Any

HIDDEN = "***"
_SHORTEST_SECRET = 4
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ANYWHERE = {"secret", "password", "passwd", "passphrase", "apikey", "credential", "credentials"}
_AT_THE_END = {"key", "token", "auth", "authorization", "bearer", "pwd"}
# A tokenizer's `eos_token` and the like are settings.
_NOT_SECRET = re.compile(
    r"(?:bos|eos|pad|sep|unk|mask|cls|stop|split|step|start|end)_token|sort_key"
)
_IN_A_URL = re.compile(
    r"(?<=://)[^/\s]+(?=@)|(?<=[?&])[\w-]*(?:key|token|secret)=[^&\s]+", re.IGNORECASE
)

_secrets: set[str] = set()


def names_a_secret(name: str) -> bool:
    """
    >>> [names_a_secret(name) for name in ("apiKey", "hf_token", "max_tokens", "eos_token")]
    [True, True, False, False]
    """
    words = [word.lower() for word in _WORD.findall(name)]
    named = _ANYWHERE.intersection(words) or _AT_THE_END.intersection(words[-1:])
    return bool(named) and not _NOT_SECRET.fullmatch(name)


def keep_secret(value: Any, *, only_named: bool = False) -> None:
    """From now on `without_secrets` hides every string in `value`, or those under secret names."""
    if isinstance(value, dict):
        for key, each in value.items():
            keep_secret(each, only_named=only_named and not names_a_secret(str(key)))
    elif isinstance(value, list | tuple):
        for each in value:
            keep_secret(each, only_named=only_named)
    elif isinstance(value, str) and not only_named and len(value) >= _SHORTEST_SECRET:
        _secrets.add(value)


def without_secrets(value: Any) -> Any:
    """A text, or anything that JSON can hold, with secrets and the credentials in URLs hidden."""
    if isinstance(value, dict):
        return {key: without_secrets(each) for key, each in value.items()}
    if isinstance(value, list):
        return [without_secrets(each) for each in value]
    if not isinstance(value, str):
        return value
    for secret in sorted(_secrets, key=len, reverse=True):
        value = value.replace(secret, HIDDEN)
    return _IN_A_URL.sub(HIDDEN, value)


def is_quotation(phrase: str, text: str) -> bool:
    """Whether `phrase` is a passage of `text`, and more than a word or two that both may use."""
    phrase = phrase.strip()
    return (len(phrase.split()) > 2 or len(phrase) > 24) and phrase in text
