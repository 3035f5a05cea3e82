import gc
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from huggingface_hub.errors import GatedRepoError
from transformers import AutoModelForCausalLM, AutoTokenizer

import rtseg_segmenters
from rtseg_bench import Context, InputError, pretrained
from rtseg_segmenters.models import checkpoint, devices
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
    assert resolve(model_name=llama, device="cpu").dtype == dtype


@pytest.mark.parametrize(("native", "dtype"), [(True, "bfloat16"), (False, "float32")])
def test_dtype_on_a_torch_without_get_capabilities(llama, monkeypatch, native, dtype):
    monkeypatch.delattr(torch.cpu, "get_capabilities", raising=False)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert resolve(model_name=llama, device="cpu").dtype == dtype


def fake_gpus(monkeypatch, gigabytes):
    sizes = [size * 2**30 for size in gigabytes]
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(sizes))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda index: (sizes[index], sizes[index]))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    properties = [SimpleNamespace(total_memory=size) for size in sizes]
    monkeypatch.setattr(torch.cuda, "get_device_properties", properties.__getitem__)


def test_a_gpu_without_bfloat16_gets_float32_only_if_that_fits(monkeypatch):
    default = resolve(device="cpu")
    count = checkpoint._count_parameters(default.name, default.revision)
    assert count == 134_515_008
    fake_gpus(monkeypatch, [15])
    assert devices.best_dtype("cuda", lambda: count) == "float32"
    assert devices.best_dtype("cuda", lambda: 7 * 10**9) == "float16"


@pytest.mark.parametrize(
    ("free", "weights", "place"),
    [([20, 70], 1, "cuda:1"), ([70, 70], 90, "auto"), ([70], 1, "auto")],
)
def test_a_model_that_fits_one_gpu_is_not_split(monkeypatch, free, weights, place):
    fake_gpus(monkeypatch, free)
    assert devices.automatic_map("cuda", lambda: weights * 2**30) == place


def test_experts_can_spill_to_disk_and_leave_nothing_behind(new_folder, tmp_path, monkeypatch):
    found = resolve(model_name=new_folder("mixtral", num_local_experts=4), dtype="float32")
    ids = torch.tensor([[5, 6, 7]])
    expected = found.load_model(AutoModelForCausalLM, device_map="cpu")(ids).logits.detach()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    model = found.load_model(AutoModelForCausalLM, max_memory={"cpu": 200_000})
    assert list(tmp_path.rglob("*experts*"))
    torch.testing.assert_close(model(ids).logits.detach(), expected)
    del model
    gc.collect()
    assert not list(tmp_path.glob("rtseg-bench-*"))


@pytest.mark.skipif(torch.backends.cuda.is_built(), reason="needs a torch without CUDA")
def test_loading_says_where_the_model_runs(llama, monkeypatch, caplog):
    caplog.set_level("INFO", "rtseg_bench")
    found = resolve(model_name=llama, dtype="float32")
    for driver, device in [(None, "auto"), ("nvidia-smi", "cpu"), ("nvidia-smi", "auto")]:
        monkeypatch.setattr(shutil, "which", lambda _, driver=driver: driver)
        replace(found, device_map=device).load_model(AutoModelForCausalLM)
    without, chosen, unused = caplog.records
    assert without.message == chosen.message == f"Running {llama} on cpu in float32."
    assert unused.levelname == "WARNING"
    assert unused.message.endswith("is built without CUDA.")


def test_any_file_that_runs_models_is_in_the_cache_key(tmp_path):
    package = shutil.copytree(Path(rtseg_segmenters.__file__).parent, tmp_path / "rtseg_segmenters")
    script = """
import importlib, pathlib, sys
from rtseg_segmenters.models import checkpoint
for name in sys.argv[1:]:
    before = checkpoint.Checkpoint("m", "r", "float32", "cpu", "cpu").key
    with pathlib.Path("rtseg_segmenters", name).open("a") as file:
        file.write("# An edit.")
    print(importlib.reload(checkpoint).Checkpoint("m", "r", "float32", "cpu", "cpu").key != before)
"""
    hashed = ["models/onednn.py", "models/causal/tokens.py", "models/causal/new.py"]
    others = ["models/causal/options.py", "forced_decoding/rule.py"]
    command = [sys.executable, "-c", script, *hashed, *others]
    done = subprocess.run(command, cwd=package.parent, capture_output=True, text=True)
    assert done.stdout.split() == ["True"] * 3 + ["False"] * 2


def test_a_gated_model_says_how_to_get_access(monkeypatch):
    def refuse(*args, **settings):
        response = SimpleNamespace(headers={}, request=None)
        raise GatedRepoError("401 Client Error.\n\nCannot access gated repo", response=response)

    monkeypatch.setattr(checkpoint, "hf_hub_download", refuse)
    with pytest.raises(InputError, match=r"gated.*log in"):
        resolve(model_name="some/model")

    def wrap(*args, **settings):
        try:
            refuse()
        except GatedRepoError as error:
            raise OSError("As transformers reports it.") from error

    monkeypatch.setattr(AutoTokenizer, "from_pretrained", wrap)
    with pytest.raises(InputError, match=r"gated.*log in"):
        pretrained.from_pretrained(AutoTokenizer, "some/model")


def test_a_broken_folder_is_not_called_missing(llama, tmp_path):
    folder = shutil.copytree(llama, tmp_path / "model")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match=r"model': .*model\.safetensors"):
        resolve(model_name=str(folder)).load_model(AutoModelForCausalLM)


def test_missing_folder_and_device_are_named(llama, tmp_path):
    with pytest.raises(InputError, match=r"cannot load the model .*absent"):
        resolve(model_name=str(tmp_path / "absent"))
    with pytest.raises(InputError, match="device 'abacus' is not available"):
        resolve(model_name=llama, device="abacus")
