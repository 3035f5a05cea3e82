"""Every speed table, from one run: python -m benchmarks.speed [SECTION ...]"""

import argparse
from importlib import import_module

from tabulate import tabulate

from rtseg_bench.plugins.environment import hardware, library_versions

SECTIONS = (
    "forced_decoding",
    "zero_shot",
    "trained",
    "doors",
    "commands",
    "scoring",
    "growth",
    "corpus",
    "prompted",
    "tokens",
    "analyse",
    "profiles",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    chosen = parser.parse_args().sections or SECTIONS
    if unknown := set(chosen) - set(SECTIONS):
        parser.error(f"unknown section {min(unknown)!r}")
    print(
        hardware(), *(f"{name} {version}" for name, version in library_versions().items()), sep="; "
    )
    for section in chosen:
        rows = list(import_module(f"benchmarks.speed.{section}").rows())
        print(f"\n## {section}\n\n{tabulate(rows, 'keys', 'github', floatfmt='.2f')}", flush=True)


if __name__ == "__main__":
    main()
