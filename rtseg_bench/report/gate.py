"""The gate's findings for a terminal, a CI server and a pull request."""

from collections import Counter
from collections.abc import Sequence
from xml.etree import ElementTree

from tabulate import tabulate

from rtseg_bench.report.plain_text import markdown_text, printable
from rtseg_bench.results.gate.judge import Finding, exit_code

_VERDICTS = {0: "Passed", 1: "Failed", 3: "Cannot be compared"}
_JUNIT_TAGS = {"failed": "failure", "incomparable": "error"}


def as_text(findings: Sequence[Finding]) -> str:
    lines = [
        f"{f.status.upper()} {f.segmenter} on {f.benchmark}, {f.subject}: {f.message}"
        for f in findings
        if f.status != "passed"
    ]
    return "\n".join(map(printable, [*lines, _summary(findings)]))


def as_markdown(findings: Sequence[Finding]) -> str:
    rows = [
        [markdown_text(cell) for cell in (f.status, f.segmenter, f.benchmark, f.subject, f.message)]
        for f in findings
        if f.status != "passed"
    ]
    headers = ["Status", "Segmenter", "Benchmark", "Metric", "Change"]
    table = [tabulate(rows, headers, "github", disable_numparse=True)] if rows else []
    return "\n\n".join(["## rtseg-bench check", _summary(findings), *table]) + "\n"


def as_junit(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.status for finding in findings)
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root,
        "testsuite",
        name="rtseg-bench",
        tests=str(len(findings)),
        failures=str(counts["failed"]),
        errors=str(counts["incomparable"]),
    )
    for finding in findings:
        name, message = (
            printable(f"{finding.segmenter}: {finding.subject}"),
            printable(finding.message),
        )
        case = ElementTree.SubElement(
            suite, "testcase", classname=printable(finding.benchmark), name=name
        )
        if tag := _JUNIT_TAGS.get(finding.status):
            ElementTree.SubElement(case, tag, message=message).text = message
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _summary(findings: Sequence[Finding]) -> str:
    results = len({(finding.segmenter, finding.benchmark) for finding in findings})
    counts = Counter(finding.status for finding in findings)
    tally = ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))
    return f"{_VERDICTS[exit_code(findings)]}: checks of {results} results ({tally})."
