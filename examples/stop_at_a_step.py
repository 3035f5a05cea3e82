"""Stop `generate` at the end of a step, as a tree search or a step-level reward needs.

python examples/stop_at_a_step.py [MODEL]
"""

import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, StoppingCriteria

from rtseg_segmenters import RTSeg

QUESTION = "Tom has 18 apples, eats half, and buys 4. How many has he now? Think step by step."


class AfterSteps(StoppingCriteria):
    """Stops each row of a batch once it has `count` final steps."""

    def __init__(self, segmenter, questions, count):
        self.streams = [segmenter.stream(question=question) for question in questions]
        self.steps = [[] for _ in questions]
        self.count = count

    def __call__(self, input_ids, scores, **kwargs):
        for stream, steps, row in zip(self.streams, self.steps, input_ids, strict=True):
            if len(steps) < self.count:
                steps += stream.feed(row[-1])
        done = [len(steps) >= self.count for steps in self.steps]
        return torch.tensor(done, device=input_ids.device)


def main(name="HuggingFaceTB/SmolLM2-135M-Instruct", count=2):
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name)
    chat = [{"role": "user", "content": QUESTION}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")

    stop = AfterSteps(RTSeg("sentence", tokenizer=tokenizer), [QUESTION], count)
    output = model.generate(**prompt, max_new_tokens=200, stopping_criteria=[stop])
    ids = output[0, prompt.input_ids.shape[1] :]

    # A model that finished first has left its last steps in the stream.
    steps = (stop.steps[0] + stop.streams[0].close())[:count]
    for step in steps:
        print(step.token_span, repr(tokenizer.decode(ids[slice(*step.token_span)])))
    # It takes a few more tokens to see that a step has ended. Drop them before going on.
    print(f"Keep {steps[-1].token_span[1]} of the {len(ids)} tokens.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
