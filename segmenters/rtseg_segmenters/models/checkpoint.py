"""A model's identity, known before its weights are loaded, and the loading itself."""

import weakref
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import torch
from huggingface_hub import hf_hub_download

from rtseg_bench import Context, InputError, ModelInfo, code_digest, digest, file_digest, pretrained
from rtseg_segmenters.models import devices
from rtseg_segmenters.models.options import ModelOptions

PINNED_REVISIONS = {
    pretrained.DEFAULT_MODEL: pretrained.DEFAULT_REVISION,
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "facebook/bart-large-mnli": "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce",
    "FacebookAI/roberta-large-mnli": "2a8f12d27941090092df78e4ba6f0928eb5eac98",
    "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli": "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
# Cache keys hash every file of this package but these, which only choose values that keys hold.
_NOT_HASHED = ("options.py", "unit_texts.py")
_CODE = code_digest(
    pretrained.__file__,
    # An editor's lock files start with a dot.
    *sorted(
        path for path in Path(__file__).parent.rglob("[!.]*.py") if path.name not in _NOT_HASHED
    ),
)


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
        device, dtype = devices.device_type(options.device), str(options.dtype)
        if dtype == "auto":
            dtype = devices.best_dtype(device, partial(_count_parameters, name, revision))
        return cls(name, revision, dtype, device, options.device)

    @property
    def info(self) -> ModelInfo:
        return ModelInfo(self.name, self.revision, self.dtype, self.device)

    @property
    def key(self) -> str:
        """The part of a cache key that stands for the model and all the code that runs it."""
        libraries = [version(name) for name in ("torch", "transformers", "tokenizers")]
        return digest(self.revision, self.dtype, self.device, libraries, _CODE)

    def load_model(self, auto_class: Any, **settings: Any) -> Any:
        """The weights, as `auto_class` builds them; `settings` go to `from_pretrained`."""
        dtype, places = settings.get("dtype", getattr(torch, self.dtype)), self.device_map
        if places == "auto":
            places = devices.automatic_map(
                self.device, lambda: _count_parameters(self.name, self.revision) * dtype.itemsize
            )
        # Weights that spill to disk are saved again if loading converts them, as it does experts.
        spill = TemporaryDirectory(prefix="rtseg-bench-")
        defaults = {"dtype": dtype, "device_map": places, "offload_folder": spill.name}
        try:
            model, report = self.load(auto_class, output_loading_info=True, **defaults | settings)
        except BaseException:
            spill.cleanup()
            raise
        weakref.finalize(model, spill.cleanup)
        if missing := sorted(report["missing_keys"]):
            raise InputError(
                f"{self.name} is not a {type(model).__name__}: it has no weights for {missing[0]}"
            )
        devices.log_placement(self.name, model, self.dtype, self.device_map)
        if hasattr(model, "ct_decompress_hook"):
            # Left to the first call, compressed-tensors would take the hooks of a split or
            # offloaded model away in the middle of that call.
            model.hf_quantizer.compressor.decompress_model(model)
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


def _count_parameters(name: str, revision: str) -> int:
    from transformers import AutoConfig, AutoModel

    config = pretrained.from_pretrained(AutoConfig, name, revision)
    with pretrained.loading_errors("model", name), pretrained.quietly(), torch.device("meta"):
        return int(AutoModel.from_config(config, trust_remote_code=False).num_parameters())
