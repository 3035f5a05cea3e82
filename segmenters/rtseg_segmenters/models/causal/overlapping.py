"""The pass for any causal model: its own forward call, on overlapping windows after the prompt."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from rtseg_bench import InputError, pretrained
from rtseg_segmenters.models.causal.rolling import as_input
from rtseg_segmenters.models.causal.tokens import Tokens
from rtseg_segmenters.models.fast_path import is_quantised

# A window moves on by this share of its length, so every token sees over three quarters of one.
STRIDE = 1 / 4


class OverlappingPass:
    def __init__(self, model: Any) -> None:
        self._model = model
        if getattr(model.config.get_text_config(), "attn_logit_softcapping", None):
            model.set_attn_implementation("eager")  # The default kernel leaves the cap out.

    def states(self, batch: Sequence[Tokens], layers: Sequence[int] | None) -> list[list[Tensor]]:
        """For each trace and layer, the states of the last prompt token and the trace's tokens."""
        return [self._states(tokens, layers) for tokens in batch]

    def logits(self, states: Tensor) -> Tensor:
        """Slips the states into a one-token call, so the model caps and scales them its own way."""
        head = self._model.get_output_embeddings()
        with head.register_forward_pre_hook(lambda *_: states[None]):
            return self._call([0]).logits[0]  # type: ignore[no-any-return]

    def own_logits(self, ids: list[int]) -> Tensor:
        """From the model's forward call, with nothing slipped in or withheld."""
        return self._call(ids).logits[0]  # type: ignore[no-any-return]

    def check_causal(self) -> None:
        """Encoders such as BERT load as causal models too, and then see the token they predict."""
        one, other = (self._read(ids, None)[0][0, 0] for ids in ([9, 10, 11, 12], [9, 20, 21, 22]))
        if (one - other).norm() > (0.2 if is_quantised(self._model) else 0.02) * one.norm():
            name = self._model.name_or_path
            raise InputError(f"{name} is not a causal language model: its tokens see later ones")

    def _states(self, tokens: Tokens, layers: Sequence[int] | None) -> list[Tensor]:
        length, stride = len(tokens.trace), max(1, int(tokens.window * STRIDE))
        outputs: list[Tensor] = []
        done = 0
        for start in range(0, max(length - tokens.window, 0) + stride, stride):
            end = min(start + tokens.window, length)
            states = self._read([*tokens.prompt, *tokens.trace[start:end]], layers)
            outputs = outputs or [each.new_empty(length + 1, each.shape[-1]) for each in states]
            for output, state in zip(outputs, states, strict=True):
                output[done : end + 1] = state[0, done - end - 1 :]
            done = end + 1
        return outputs

    def _read(self, ids: list[int], layers: Sequence[int] | None) -> list[Tensor]:
        head_inputs = []

        def withhold(_: Any, inputs: tuple[Tensor]) -> Tensor:
            head_inputs.append(inputs[0])
            return inputs[0][:, -1:]

        with self._model.get_output_embeddings().register_forward_pre_hook(withhold):
            output = self._call(ids, output_hidden_states=bool(layers))
        return [output.hidden_states[number] for number in layers] if layers else head_inputs

    def _call(self, ids: list[int], **settings: Any) -> Any:
        inputs = as_input(ids, self._model)
        mask = torch.ones_like(inputs)
        with pretrained.quietly():
            return self._model(input_ids=inputs, attention_mask=mask, use_cache=False, **settings)
