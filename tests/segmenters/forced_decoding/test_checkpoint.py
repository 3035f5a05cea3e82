import pytest
import torch

from rtseg_bench import Context, InputError
from rtseg_segmenters.models import checkpoint
from rtseg_segmenters.models.causal.options import ReaderOptions
from rtseg_segmenters.models.checkpoint import PINNED_REVISIONS, Checkpoint


def resolve(**settings):
    return Checkpoint.resolve(ReaderOptions(**settings), Context())


def test_default_model_is_pinned_and_placed_automatically():
    default = resolve()
    assert default.revision == PINNED_REVISIONS["HuggingFaceTB/SmolLM2-135M-Instruct"]
    assert default.device_map == "auto"


@pytest.mark.parametrize(
    ("features", "dtype"),
    [({"avx512_bf16": True}, "bfloat16"), ({"amx_bf16": True}, "bfloat16"), ({}, "float32")],
)
def test_dtype_suits_the_processor(llama, monkeypatch, features, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    monkeypatch.setattr(checkpoint, "_best_dtype", checkpoint._best_dtype.__wrapped__)
    assert resolve(model_name=llama, device="cpu").dtype == dtype


def test_missing_folder_and_device_are_named(llama, tmp_path):
    with pytest.raises(InputError, match=r"cannot load the model .*absent"):
        resolve(model_name=str(tmp_path / "absent"))
    with pytest.raises(InputError, match="device 'abacus' is not available"):
        resolve(model_name=llama, device="abacus")
