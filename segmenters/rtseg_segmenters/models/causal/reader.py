"""What a language model makes of traces, cached. Only a cache miss loads the model."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from rtseg_bench import Arrays, Context, Trace, digest
from rtseg_segmenters.models.causal.options import DEFAULT_TOP_K, ReaderOptions

if TYPE_CHECKING:
    from rtseg_segmenters.models.causal.language_model import LanguageModel
    from rtseg_segmenters.models.causal.tokens import Tokens

Detail = TypeVar("Detail")


class Signals(NamedTuple):
    """One value for each token of a trace, in nats, from the distribution that predicts it."""

    ends: np.ndarray
    """The offset after the token's last character."""
    surprisal: np.ndarray
    entropy: np.ndarray
    shift: np.ndarray
    """The Jensen-Shannon distance from the previous token's top-k distribution; 0 at first."""


class SeparatorGaps(NamedTuple):
    ends: np.ndarray
    gap: np.ndarray
    """The best log-probability of "Step" or " Step", less that of the trace's own token."""


class PooledStates(NamedTuple):
    means: np.ndarray
    """float32 [spans, layers, hidden]; zeros for a span without tokens."""
    counts: np.ndarray
    """The tokens in each span, for merging spans."""


class Reader:
    """The teacher-forced pass. What it gives for a trace never depends on the other traces."""

    def __init__(self, options: ReaderOptions, context: Context) -> None:
        self._options, self._context = options, context
        with context.loading():
            from rtseg_segmenters.models.checkpoint import Checkpoint

            self._checkpoint = Checkpoint.resolve(options, context)
        self.model = self._checkpoint.info
        # These and a trace's text and question fix its tokens, so a hit needs no tokenizer.
        self._key = digest(self._checkpoint.key, options.system_prompt, options.max_kv_tokens)

    def signals(self, traces: Sequence[Trace], top_k: int = DEFAULT_TOP_K) -> list[Signals]:
        found = self._token_arrays(traces, top_k)
        return [Signals(*(arrays[name] for name in Signals._fields)) for arrays in found]

    def separator_gaps(self, traces: Sequence[Trace]) -> list[SeparatorGaps]:
        """From the same pass as `signals`, and the same entry in the cache."""
        found = self._token_arrays(traces, DEFAULT_TOP_K)
        return [SeparatorGaps(arrays["ends"], arrays["gap"]) for arrays in found]

    def pooled_states(
        self,
        traces: Sequence[Trace],
        spans_per_trace: Sequence[Sequence[tuple[int, int]]],
        layers: Sequence[int],
    ) -> list[PooledStates]:
        """The mean hidden state of each (start, end) character span, to bfloat16's precision.

        A token belongs to the span that holds its last character, so spans that tile the text
        share no token. Layers count as in `output_hidden_states`: 0 is the embeddings.
        """
        found = self._fetch(
            traces,
            [[(int(start), int(end)) for start, end in spans] for spans in spans_per_trace],
            ("states", *layers),
            lambda model, tokens, spans: model.pooled_states(tokens, spans, layers),
        )
        return [
            PooledStates(
                (arrays["means"].astype(np.int32) << 16).view(np.float32), arrays["counts"]
            )
            for arrays in found
        ]

    def _token_arrays(self, traces: Sequence[Trace], top_k: int) -> list[Arrays]:
        return self._fetch(
            traces,
            [top_k] * len(traces),
            "signals",
            lambda model, tokens, _: model.signals(tokens, top_k),
        )

    def _fetch(
        self,
        traces: Sequence[Trace],
        details: Sequence[Detail],
        kind: object,
        compute: Callable[["LanguageModel", list["Tokens"], list[Detail]], list[Arrays]],
    ) -> list[Arrays]:
        def read(missing: list[tuple[Trace, Detail]]) -> list[Arrays]:
            with self._context.loading():
                from rtseg_segmenters.models.causal.language_model import load

                encoder, model = load(self._checkpoint)
            settings = self._options.system_prompt, self._options.max_kv_tokens
            tokens = [encoder.encode(trace, *settings) for trace, _ in missing]
            outputs = compute(model, tokens, [detail for _, detail in missing])
            return [
                arrays | {"shortened": np.array([each.shortened])}
                for arrays, each in zip(outputs, tokens, strict=True)
            ]

        items = list(zip(traces, details, strict=True))
        keys = [digest(self._key, kind, each.text, each.question, detail) for each, detail in items]
        found = self._context.cache.fetch(keys, items, read)
        if shortened := sum(arrays["shortened"].item() for arrays in found):
            self._context.counts["shortened prompts"] += shortened
        return found
