"""Unit-length sentence embeddings."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from rtseg_bench import pretrained
from rtseg_segmenters.models.batches import SAMPLES, BatchRunner, token_limit
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.onednn import pack_linear_layers

# What sentence-transformers gives the default model, which was trained on short texts.
MAX_TOKENS = 256


class Embedder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        from transformers import AutoModel, AutoTokenizer

        self.dtype = checkpoint.dtype
        self.model = checkpoint.load_model(AutoModel, dtype=torch.float32)
        self.tokenizer = checkpoint.load(AutoTokenizer)
        self.limit = min(MAX_TOKENS, token_limit(self.tokenizer, self.model.config))
        self._runner = BatchRunner(
            self._pool,
            self.model,
            self.tokenizer,
            self.tokenizer(list(SAMPLES)),
            {self.dtype},
            lambda: pack_linear_layers(self.model, {getattr(torch, self.dtype)}),
        )

    def embed(self, texts: Sequence[str]) -> tuple[np.ndarray, list[bool]]:
        """Each text's embedding, and whether the text was cut to fit."""
        texts = [pretrained.encodable(text) for text in texts]
        encoded = self.tokenizer(texts, verbose=False)
        truncated = [len(ids) > self.limit for ids in encoded["input_ids"]]
        for row in np.flatnonzero(truncated).tolist():
            cut = self.tokenizer(texts[row], truncation=True, max_length=self.limit)
            for name, values in cut.items():
                encoded[name][row] = values
        return self._runner.run(encoded, self.dtype), truncated

    def _pool(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        states = self.model(**batch).last_hidden_state.float()
        return torch.nn.functional.normalize((states * batch["attention_mask"][..., None]).sum(1))


load = lru_cache(maxsize=1)(Embedder)
