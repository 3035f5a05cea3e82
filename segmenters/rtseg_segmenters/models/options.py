"""The options that choose a model and where it runs. Imports no torch."""

from typing import Annotated, Literal

from pydantic import Field

from rtseg_bench import Options, Role


class ModelOptions(Options):
    model_name: Annotated[str, Role.MODEL] = Field(
        description="Hugging Face model id, or a local folder"
    )
    revision: Annotated[str | None, Role.MODEL] = Field(
        None, description="Branch or commit; default models are pinned"
    )
    dtype: Annotated[Literal["auto", "float32", "bfloat16", "float16"], Role.MODEL] = Field(
        "auto", description="auto: bfloat16 where the hardware has it, else float32"
    )
    device: Annotated[str, Role.RUNTIME] = Field(
        "auto", description="auto, cpu, cuda, cuda:1, mps, ..."
    )
