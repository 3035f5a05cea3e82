"""What the pass gives for a trace does not depend on the rest of its batch."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from rtseg_bench import Context, Trace
from rtseg_segmenters.models.causal.options import ReaderOptions
from rtseg_segmenters.models.causal.reader import Reader
from rtseg_segmenters.models.causal.rolling import RollingPass


def signal_bytes(traces, **settings):
    found = Reader(ReaderOptions(**settings), Context()).signals(traces)
    return [np.stack(signals).tobytes() for signals in found]


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
@pytest.mark.parametrize("model_type", ["qwen2", "mixtral", "gpt2"])
def test_a_trace_reads_the_same_bit_for_bit_in_any_batch(new_folder, traces, model_type, dtype):
    settings = {"model_name": new_folder(model_type), "dtype": dtype}
    batch = [traces[0], Trace("a", "Short."), replace(traces[1], text="So. Then."), Trace("b", "B")]
    alone = [signal_bytes([trace], **settings)[0] for trace in batch]
    assert signal_bytes(batch, **settings) == alone
    assert signal_bytes(batch[::-1], **settings) == alone[::-1]


def test_default_model_reads_the_same_in_any_batch(traces):
    batch = [replace(trace, text=trace.text[:100], question=None) for trace in traces[:3]]
    assert signal_bytes(batch)[1:2] == signal_bytes(batch[1:2])


@pytest.mark.parametrize(
    "error",
    [torch.OutOfMemoryError("CUDA"), RuntimeError("DefaultCPUAllocator: can't allocate memory")],
)
def test_out_of_memory_halves_the_batch_and_changes_nothing(llama, traces, monkeypatch, error):
    batch = [replace(trace, text=trace.text[:200]) for trace in traces[:8]]
    expected, states, sizes = signal_bytes(batch, model_name=llama), RollingPass.states, []

    def scarce(self, batch, layers):
        sizes.append(len(batch))
        if len(batch) > room:
            raise error
        return states(self, batch, layers)

    monkeypatch.setattr(RollingPass, "states", scarce)
    room = 3
    assert signal_bytes(batch, model_name=llama) == expected
    assert sizes == [8, 4, 2, 2, 2, 2]
    room = 0
    with pytest.raises(type(error)):
        signal_bytes(batch, model_name=llama)
