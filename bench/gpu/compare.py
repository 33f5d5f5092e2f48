"""spectrad on the GPU, beside its floors and its peers. Nothing is timed until it has given the right answer."""

import argparse
import importlib
import os
import subprocess
from pathlib import Path

import report
from confine import confined_stream
from measure import Contest, Outcome, Peer, Share, drop_escaped
from rows import Row, all_rows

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
    parser.add_argument("--multiprocessors", type=int, metavar="N", help="on so many too, beside the whole GPU")
    parser.add_argument("--rounds", type=int, default=5, help="of timing (default: %(default)s)")
    options = parser.parse_args()
    if options.rounds < 1 or (options.multiprocessors is not None and options.multiprocessors < 1):
        parser.error("--rounds and --multiprocessors must be 1 or more")
    for name in options.only:
        if not any(is_named(row, name) for row in all_rows(sweep=True)):
            parser.error(f"no row is called {name}; there are {', '.join(row.name for row in all_rows(sweep=True))}")
    return options


def import_peers() -> dict[str, Peer]:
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
    shares = [Share()]
    if options.multiprocessors:
        shares.append(Share(options.multiprocessors, confined_stream(options.multiprocessors)))

    table = [report.heading(options.kernels, shares)]
    outcomes: dict[str, list[Outcome]] = {}
    for row in all_rows(options.sweep or bool(options.only)):
        if options.only and not any(is_named(row, name) for name in options.only):
            continue
        with Contest(program, row.work, options.rounds) as contest:
            rivals = [peers[name] for name in row.peers if name in peers]
            whole, *confined = outcomes[row.name] = [contest.measure(options.kernels, rivals, each) for each in shares]
        if confined and row.fills_gpu:
            drop_escaped(confined[0], whole, options.kernels)
        for own, earlier in zip(outcomes[row.name], outcomes.get(row.rival or "", [])):
            own.seconds[str(row.rival)] = earlier.seconds[options.kernels[-1]]
        print(f"\n{report.details(row, outcomes[row.name])}", flush=True)
        table.append(report.summary(row, outcomes[row.name], options.kernels))
    print("", *table, sep="\n")
    if any(outcome.failures for each in outcomes.values() for outcome in each):
        raise SystemExit("Some contenders failed, and were left out: see above.")


if __name__ == "__main__":
    main()
