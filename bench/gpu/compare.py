"""spectrad on the GPU, beside its floors, JAX and PyTorch. Nothing is timed until it has given the right answer."""

import argparse
import importlib
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import report
from measure import measure
from rows import Row, all_rows
from timing import Forms
from works import Work

KERNELS = ["cufft", "fused"]


def is_named(row: Row, name: str) -> bool:
    return name in [row.name, row.name.partition("-")[0]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the gpu_contender that CMake builds")
    parser.add_argument("--sweep", action="store_true", help="other channel counts and FFT sizes too")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="rows, such as power-8, mel or size")
    parser.add_argument("--alone", action="store_true", help="without the peers")
    parser.add_argument("--kernels", nargs="+", choices=KERNELS, default=KERNELS, help="the last is judged")
    parser.add_argument("--rounds", type=int, default=5, help="of timing (default: %(default)s)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    for name in options.only:
        if not any(is_named(row, name) for row in all_rows(sweep=True)):
            parser.error(f"no row is called {name}; there are {', '.join(row.name for row in all_rows(sweep=True))}")
    return options


def import_peers() -> dict[str, Callable[[Work], Forms]]:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX would take most of the GPU's memory.
    peers = {}
    for name in Row.peers:
        try:
            peers[name] = importlib.import_module(f"{name}_peers").forms
            print(name, importlib.import_module(name).__version__)
        except (ImportError, RuntimeError, AssertionError) as error:  # The last is PyTorch's, if built without CUDA.
            print(f"{name} is skipped: {error}")
    return peers


def main() -> None:
    options = parse_options()
    program = options.program.resolve()
    if subprocess.run([program]).returncode != 0:  # It names the GPU, or says why there is none.
        raise SystemExit(1)
    peers = {} if options.alone else import_peers()

    table, has_failed = [report.heading(options.kernels)], False
    for row in all_rows(options.sweep or bool(options.only)):
        if options.only and not any(is_named(row, name) for name in options.only):
            continue
        forms = {name: form for peer in peers if peer in row.peers for name, form in peers[peer](row.work).items()}
        outcome = measure(program, options.kernels, forms, row.work, options.rounds)
        print(f"\n{report.details(row, outcome)}", flush=True)
        table.append(report.summary(row, outcome, options.kernels))
        has_failed |= bool(outcome.failures)
    print("", *table, sep="\n")
    if has_failed:
        raise SystemExit("Some contenders failed, and were left out: see above.")


if __name__ == "__main__":
    main()
