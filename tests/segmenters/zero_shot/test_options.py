import subprocess
import sys

import pytest

from rtseg_bench import RF, TA, InputError, Runner
from rtseg_segmenters.models.checkpoint import PINNED_REVISIONS
from rtseg_segmenters.zero_shot.options import CALIBRATION, DEFAULT_MODEL

CALIBRATED = ["zeroshot-rf-calibrated", "zeroshot-ta-calibrated"]


def options(name="zeroshot", **values):
    return Runner(name, values).options


def test_the_defaults_are_the_pipelines():
    plain = options("zeroshot-ta")
    assert plain.model_name == "facebook/bart-large-mnli"
    assert plain.hypotheses == {label: f"This example is {label}." for label in TA.labels}
    assert plain.fixed_priors == [0] * 8


@pytest.mark.parametrize("template", ["In \\frac{a}{b}, {}.", "In \\frac{a}{b}, {label}."])
def test_braces_and_commas_stay_text(template):
    given = options(
        labels=["a, {b}", "Self Check"],
        hypothesis_template=template,
        descriptions={"self-check": "\\1 {}"},
    )
    assert list(given.hypotheses.values()) == [
        "In \\frac{a}{b}, a, {b}.",
        "In \\frac{a}{b}, \\1 {}.",
    ]


def test_a_string_of_labels_is_split_at_commas():
    assert options(labels=" Plan, Self Check,").labels == ("Plan", "Self Check")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"labels": "Plan"}, "at least two"),
        ({"labels": "[Plan, Check]"}, "not a JSON list"),
        ({"labels": "Self Check,self_check"}, "given twice"),
        ({"labels": ["Plan", " "]}, "no label"),
        ({"labels": "Plan,unk"}, "no label"),
        ({"hypothesis_template": "It is."}, "needs {}"),
        ({"descriptions": {"Fakt": "a fact"}}, "'Fakt' is not one of"),
        ({"descriptions": {"Fact": "Example"}}, "same hypothesis"),
        ({"priors": {"Fakt": 1}}, "'Fakt' is not one of"),
        ({"priors": {"Fact": float("nan")}}, "finite"),
        ({"priors": "centered"}, "expected none, centred"),
        ({"priors": "shipped"}, "shipped priors hold only"),
    ],
)
def test_bad_options_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        options(**values)


@pytest.mark.parametrize("name", CALIBRATED)
@pytest.mark.parametrize(
    "change",
    [
        {"model_name": "FacebookAI/roberta-large-mnli"},
        {"revision": "main"},
        {"hypothesis_template": "It is {}."},
        {"descriptions": {}},
        {"labels": "Planning,Fact"},
    ],
)
def test_shipped_priors_are_never_applied_to_other_settings(name, change):
    with pytest.raises(InputError, match="priors=centred"):
        options(name, **change)
    assert options(name, **change, priors="centred").fixed_priors is None


@pytest.mark.parametrize(("name", "schema"), [(CALIBRATED[0], RF), (CALIBRATED[1], TA)])
def test_the_calibrated_engines_use_and_declare_their_fit(name, schema):
    runner = Runner(name)
    labels, fitted = runner.options.labels, CALIBRATION["schemas"][schema.name]["priors"]
    assert set(labels) == set(schema.labels) - {"Context"}
    assert runner.options.fixed_priors == [fitted[label] for label in labels]
    assert options(name, labels=labels[::-1]).fixed_priors == runner.options.fixed_priors[::-1]
    assert options(name, **runner.options.model_dump(mode="json")) == runner.options
    assert runner.spec.tuned_on == ("starter", "r1-ta")


def test_the_priors_were_fitted_on_the_pinned_model():
    assert CALIBRATION["model"] == DEFAULT_MODEL
    assert CALIBRATION["revision"] == PINNED_REVISIONS[DEFAULT_MODEL]


def test_registering_imports_nothing_heavy():
    code = (
        "import sys, rtseg_segmenters.zero_shot.plugin, rtseg_segmenters.semantic.plugin;"
        "print(*{'torch', 'numpy', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
