"""Chooses the calibrated zero-shot engines' descriptions and priors, on `starter` and `r1-ta`.

    python -m benchmarks.tuning.zero_shot

Rewrites the package's calibration.json, and prints the cross-validated kappa of this procedure.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import GroupKFold

from rtseg_bench import Context, OutputCache, digest, load_benchmark
from rtseg_segmenters.models.checkpoint import Checkpoint
from rtseg_segmenters.models.unit_texts import unit_texts
from rtseg_segmenters.zero_shot.options import CALIBRATION_FILE, ZeroShotOptions
from rtseg_segmenters.zero_shot.scorer import Scorer

R1_UNITS = 220
TEMPLATE = "{}."
# At 0 a weak classifier mostly names the commonest label; at 1 it takes all for equally common.
BALANCE = 1 / 3

PLAN = (
    "I am going to do something",
    "This is a plan",
    "Let's take the next step",
    "I need to find something",
)
FACT = (
    "This is a general rule",
    "This is a known fact",
    "This is a definition",
    "I recall a formula",
)
WORK = (
    "This is a calculation",
    "This follows from something",
    "Two values are equal",
    "This is a deduction",
    "A value is computed",
    "This is an equation",
)
SETUP = (
    "This is the problem statement",
    "The problem gives this information",
    "This is a restatement",
    "There is a problem to solve",
)
DOUBT = ("I am not sure", "Something seems wrong", "I have second thoughts", "Wait a moment")
ANSWER = ("This is the final answer", "The answer is given", "This is a conclusion")
CANDIDATES = {
    # Context marks only the question, so no trace holds it.
    "rf": {
        "Planning": PLAN,
        "Fact": FACT,
        "Reasoning": WORK,
        "Restatement": SETUP,
        "Assumption": ("This is an assumption", "Suppose something is true"),
        "Example": ("This is an example", "This is a list of cases"),
        "Reflection": (*DOUBT, "This is an opinion", "It seems so", "This is correct"),
        "Conclusion": ANSWER,
    },
    "ta": {
        "Problem Setup": SETUP,
        "Plan Generation": PLAN,
        "Fact Retrieval": FACT,
        "Active Computation": WORK,
        "Uncertainty Management": DOUBT,
        "Result Consolidation": ("This is a summary", "This is the result", "This is a conclusion"),
        "Self Checking": ("I am checking", "This is verified", "This is correct"),
        "Final Answer Emission": ANSWER,
    },
}

# The starter split is small and model-written. With these matches r1-ta's real traces also bear on
# the RF priors.
RF_FOR_TA = {
    "Problem Setup": ("Restatement",),
    "Plan Generation": ("Planning",),
    "Fact Retrieval": ("Fact", "Restatement", "Reasoning"),
    "Active Computation": ("Reasoning",),
    "Uncertainty Management": ("Reflection", "Planning"),
    "Result Consolidation": ("Reasoning", "Conclusion"),
    "Self Checking": ("Planning", "Reflection", "Reasoning"),
    "Final Answer Emission": ("Conclusion",),
}


class Unit(NamedTuple):
    trace: str
    text: str
    label: str


def labelled_units(benchmark: str) -> list[Unit]:
    """Each sentence with the gold label that covers most of it."""
    units = []
    for gold in load_benchmark(benchmark).traces:
        [segments] = gold.annotations.values()
        for (start, end), text in unit_texts(gold.trace.text, "sent").items():
            cover: Counter[str] = Counter()
            for segment in segments:
                if segment.label and segment.start < end and start < segment.end:
                    cover[segment.label] += min(end, segment.end) - max(start, segment.start)
            if cover:
                units.append(Unit(gold.trace.id, text, cover.most_common(1)[0][0]))
    return units


def r1_sample() -> list[Unit]:
    """A hash orders the units, so a change to the splitter leaves most of the sample alone."""
    units = labelled_units("r1-ta")
    return sorted(units, key=lambda unit: digest(unit.trace, unit.text))[:R1_UNITS]


def fit_priors(
    logits: np.ndarray, allowed: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The loss and the priors of softmax(scale * (logits - priors)), by maximum likelihood."""
    weights = weights / weights.sum()

    def beliefs(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        before = softmax(parameters[-1] * logits - parameters[:-1], axis=1)
        likelihood = (before * allowed).sum(axis=1)
        return before, before * allowed / likelihood[:, None], likelihood

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        before, after, likelihood = beliefs(parameters)
        pull = weights[:, None] * (before - after)
        return -weights @ np.log(likelihood), np.append(-pull.sum(axis=0), (pull * logits).sum())

    best = minimize(loss_and_gradient, np.append(logits.mean(axis=0), 1), jac=True)
    shares = weights @ beliefs(best.x)[1]
    priors = (best.x[:-1] + BALANCE * np.log(shares)) / best.x[-1]
    return best.fun, priors - priors.mean()


def calibrate(
    candidates: Mapping[str, Sequence[int]],
    logits: np.ndarray,
    allowed: np.ndarray,
    weights: np.ndarray,
) -> tuple[list[int], np.ndarray]:
    """A column of `logits` for each label, chosen a label at a time in two rounds, and priors."""
    chosen = {label: columns[0] for label, columns in candidates.items()}

    def fit(choice: Mapping[str, int]) -> tuple[float, np.ndarray]:
        return fit_priors(logits[:, list(choice.values())], allowed, weights)

    for label in [*candidates] * 2:
        losses = {column: fit(chosen | {label: column})[0] for column in candidates[label]}
        chosen[label] = min(losses, key=losses.__getitem__)
    return list(chosen.values()), fit(chosen)[1]


def tune(schema: str, scorer: Scorer) -> dict[str, object]:
    starter = labelled_units(f"starter-{schema}")
    units, labels = starter + r1_sample(), list(CANDIDATES[schema])
    descriptions = sorted({text for texts in CANDIDATES[schema].values() for text in texts})
    candidates = {
        label: [descriptions.index(text) for text in texts]
        for label, texts in CANDIDATES[schema].items()
    }
    hypotheses = [TEMPLATE.format(text) for text in descriptions]
    logits, _ = scorer.table([unit.text for unit in units], hypotheses, scorer.checkpoint.dtype)
    allowed = np.array(
        [np.isin(labels, [unit.label, *RF_FOR_TA.get(unit.label, ())]) for unit in units]
    )
    # Labels are scored by the character.
    weights = np.array([len(unit.text) for unit in units])

    held_out = np.zeros(len(units), dtype=int)
    problems = [unit.trace.rpartition("/")[2] for unit in units]
    for train, test in GroupKFold(4).split(units, groups=problems):
        columns, priors = calibrate(candidates, logits[train], allowed[train], weights[train])
        held_out[test] = (logits[test][:, columns] - priors).argmax(axis=1)
    parts = {f"starter-{schema}": slice(len(starter))}
    if schema == "ta":
        parts["r1-ta sample"] = slice(len(starter), None)
    for name, part in parts.items():
        gold = allowed[part].argmax(axis=1)
        kappa = cohen_kappa_score(gold, held_out[part], sample_weight=weights[part])
        print(f"{name}: cross-validated kappa {kappa:.2f} on {len(gold)} units")

    columns, priors = calibrate(candidates, logits, allowed, weights)
    return {
        "descriptions": dict(zip(labels, (descriptions[c] for c in columns), strict=True)),
        "priors": dict(zip(labels, priors.round(2).tolist(), strict=True)),
    }


def main() -> None:
    context = Context(OutputCache.on_disk())
    checkpoint = Checkpoint.resolve(ZeroShotOptions(), context)
    calibration = {
        "model": checkpoint.name,
        "revision": checkpoint.revision,
        "template": TEMPLATE,
        "schemas": {schema: tune(schema, Scorer(checkpoint, context)) for schema in CANDIDATES},
    }
    CALIBRATION_FILE.write_text(json.dumps(calibration, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
