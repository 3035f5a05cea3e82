"""The options that choose a model and where it runs. Imports no torch."""

from typing import Literal

from pydantic import Field

from rtseg_bench import Options


class ModelOptions(Options):
    model_name: str = Field(description="Hugging Face model id, or a local folder")
    revision: str | None = Field(None, description="Branch or commit; default models are pinned")
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = Field(
        "auto", description="auto: bfloat16 where the hardware has it, else float32"
    )
    device: str = Field("auto", description="auto, cpu, cuda, cuda:1, mps, ...")
