"""Rebuilds the weights that the trained segmenters ship with.

python -m benchmarks.tuning.trained [NAME ...]    # rewrites trained/shipped; all four by default
"""

import argparse
import subprocess
import sys

from rtseg_segmenters.trained.plugin import rtseg_segmenters

SUITES = ("starter", "human")


def main() -> None:
    specs = {spec.name: spec for spec in rtseg_segmenters()}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(specs))
    names = parser.parse_args().names or specs
    if unknown := set(names) - set(specs):
        parser.error(f"unknown segmenter {min(unknown)!r}")
    for name in names:
        schema = name.partition("-")[2]
        gold = [f"--benchmark={suite}-{schema}" for suite in SUITES]
        train = ["train", f"--segmenter={name}", *gold, f"--out={specs[name].weights}"]
        subprocess.run([sys.executable, "-m", "rtseg_bench", *train, "--overwrite"], check=True)


if __name__ == "__main__":
    main()
