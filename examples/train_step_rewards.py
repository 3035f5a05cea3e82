"""Train a process reward model for one step with TRL, on the output of `--format steps`.

pip install 'trl<1.14'    # later releases have no PRMTrainer
rtseg-bench segment examples/rollouts.jsonl --format steps --with-labels --keep correct \
    --out steps.jsonl
python examples/train_step_rewards.py steps.jsonl [MODEL]
"""

import sys
from tempfile import TemporaryDirectory

from datasets import load_dataset
from transformers import AutoModelForTokenClassification, AutoTokenizer
from trl.experimental.prm import PRMConfig, PRMTrainer


def with_rewards(row):
    """TRL's `labels` say whether each step is good. Put your own judge here.

    This one gives each step the rollout's outcome, but never blames a step that only checks.
    """
    return {"labels": [row["correct"] or kind == "Self Checking" for kind in row["step_labels"]]}


def main(path, name="HuggingFaceTB/SmolLM2-135M-Instruct"):
    steps = load_dataset("json", data_files=path, split="train").map(with_rewards)
    model = AutoModelForTokenClassification.from_pretrained(name, num_labels=2, dtype="float32")
    with TemporaryDirectory() as folder:
        settings = PRMConfig(
            folder,
            max_steps=1,
            per_device_train_batch_size=2,
            step_separator="",  # The steps keep their own white space.
            bf16=False,
            save_strategy="no",
            report_to="none",
        )
        trainer = PRMTrainer(
            model,
            settings,
            train_dataset=steps,
            processing_class=AutoTokenizer.from_pretrained(name),
        )
        print(f"Loss: {trainer.train().training_loss:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:3])
