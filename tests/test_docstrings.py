import doctest
import importlib
import re
from pathlib import Path

import pytest

ROOTS = [
    Path(importlib.import_module(package).__file__).parent
    for package in ("rtseg_bench", "rtseg_segmenters", "rtseg_benchmarks")
]
WITH_EXAMPLES = [
    ".".join(path.relative_to(root.parent).with_suffix("").parts).removesuffix(".__init__")
    for root in ROOTS
    for path in sorted(root.rglob("*.py"))
    if re.search(rb"(?m)^ *>>> ", path.read_bytes())
]


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_examples(module):
    outcome = doctest.testmod(importlib.import_module(module))
    assert outcome.attempted
    assert not outcome.failed
