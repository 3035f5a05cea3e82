"""Loading from Hugging Face or a folder: the same for a model as for a step's tokenizer."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rtseg_bench.core.errors import InputError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
DEFAULT_REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
_SURROGATE = re.compile("[\ud800-\udfff]")


def from_pretrained(
    auto_class: Any, name: str, revision: str | None = None, *, kind: str = "model", **settings: Any
) -> Any:
    """A tokenizer, a config or a model, as transformers' `auto_class` builds it."""
    folder = Path(name).expanduser()
    with loading_errors(kind, name), quietly():
        return auto_class.from_pretrained(
            str(folder) if folder.is_dir() else name,
            revision=revision or (DEFAULT_REVISION if name == DEFAULT_MODEL else None),
            trust_remote_code=False,
            **settings,
        )


@contextmanager
def loading_errors(kind: str, name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise InputError(f"cannot load the {kind} {name!r}{_reason(error, name)}") from error


def _reason(error: Exception, name: str) -> str:
    from huggingface_hub.errors import GatedRepoError, HFValidationError

    # transformers wraps the hub's errors in its own.
    if any(isinstance(each, GatedRepoError) for each in (error, error.__cause__)):
        return (
            f", which is gated: ask for access at https://huggingface.co/{name}, and log in with"
            " `hf auth login` or set HF_TOKEN"
        )
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    if isinstance(error, OSError | HFValidationError) and not Path(name).expanduser().is_dir():
        return (
            ", which must be a local folder or a Hugging Face id that is cached or can be"
            f" downloaded (log in for a private one): {cause}"
        )
    return f": {cause}"


@contextmanager
def quietly() -> Iterator[None]:
    """Hides transformers' loading bars and reports; downloads still show their progress."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)


def encodable(text: str) -> str:
    """JSON can hold half an emoji, which tokenizers refuse. The length stays the same."""
    return _SURROGATE.sub("\ufffd", text)
