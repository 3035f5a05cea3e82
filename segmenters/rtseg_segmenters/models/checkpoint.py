"""A model's identity, known before its weights are loaded, and the loading itself."""

from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from huggingface_hub import hf_hub_download

from rtseg_bench import Context, InputError, ModelInfo, digest, file_digest, pretrained
from rtseg_segmenters.models.options import ModelOptions

PINNED_REVISIONS = {
    pretrained.DEFAULT_MODEL: pretrained.DEFAULT_REVISION,
    "facebook/bart-large-mnli": "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce",
    "FacebookAI/roberta-large-mnli": "2a8f12d27941090092df78e4ba6f0928eb5eac98",
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    """A commit, or for a local folder the hash of its files."""
    dtype: str
    device: str
    """A device type, such as cuda."""
    device_map: str

    @classmethod
    def resolve(cls, options: ModelOptions, context: Context) -> Self:
        name, folder = options.model_name, Path(options.model_name).expanduser()
        with pretrained.loading_errors("model", name):
            if folder.is_dir():
                name, revision = str(folder), _folder_digest(folder, context)
            else:
                wanted = options.revision or PINNED_REVISIONS.get(name)
                revision = Path(hf_hub_download(name, "config.json", revision=wanted)).parent.name
        device = _device_type(options.device)
        dtype = _best_dtype(device) if options.dtype == "auto" else options.dtype
        return cls(name, revision, dtype, device, options.device)

    @property
    def info(self) -> ModelInfo:
        return ModelInfo(self.name, self.revision, self.dtype, self.device)

    @property
    def key(self) -> str:
        """The part of a cache key that stands for the model and its arithmetic."""
        return digest(
            self.revision, self.dtype, self.device, version("torch"), version("transformers")
        )

    def load_model(self, auto_class: Any, **settings: Any) -> Any:
        """The weights, as `auto_class` builds them; `settings` go to `from_pretrained`."""
        defaults = {"dtype": getattr(torch, self.dtype), "device_map": self.device_map}
        model, report = self.load(auto_class, output_loading_info=True, **defaults | settings)
        if missing := sorted(report["missing_keys"]):
            raise InputError(
                f"{self.name} is not a {type(model).__name__}: it has no weights for {missing[0]}"
            )
        return model.eval()

    def load(self, auto_class: Any, **settings: Any) -> Any:
        """A tokenizer, a config or a model, at this revision."""
        return pretrained.from_pretrained(auto_class, self.name, self.revision, **settings)


def _folder_digest(folder: Path, context: Context) -> str:
    """Hashes the files' contents once, and again whenever the file system shows a change."""
    files = sorted(path for path in folder.iterdir() if path.is_file())
    states = [
        (str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        for path in files
        for stat in [path.stat()]
    ]
    [entry] = context.cache.fetch(
        [digest("folder", states)],
        [files],
        lambda _: [{"digest": _as_array(digest([(f.name, file_digest(f)) for f in files]))}],
    )
    return entry["digest"].tobytes().hex()


def _as_array(hex_digest: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(hex_digest), dtype=np.uint8)


def _device_type(device: str) -> str:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    available = accelerator.type if accelerator else "cpu"
    if device == "auto":
        return available
    kind = device.partition(":")[0]
    if kind not in ("cpu", available):
        raise InputError(f"device {device!r} is not available here; try {available!r}")
    return kind


@lru_cache
def _best_dtype(device: str) -> str:
    """Emulated bfloat16 is far slower than float32, and float16 overflows in many models."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = device == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return "bfloat16" if native else "float32"
