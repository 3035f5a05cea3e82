"""The options of the teacher-forced pass. Imports no torch."""

from pydantic import Field

from rtseg_bench import pretrained
from rtseg_segmenters.models.options import ModelOptions

DEFAULT_TOP_K = 20


class ReaderOptions(ModelOptions):
    model_name: str = Field(
        pretrained.DEFAULT_MODEL,
        description="Any causal language model: a Hugging Face id, or a local folder",
    )
    system_prompt: str = Field(
        "You are a helpful assistant that reads reasoning traces.",
        description="The system message before the question",
    )
    max_kv_tokens: int | None = Field(
        512, ge=1, description="Trace tokens that a token sees; null: all that fit the model"
    )
