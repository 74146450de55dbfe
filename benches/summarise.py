"""Runs a benchmark's default and native builds row by row, and ranks each contender at its better one."""

import subprocess
import sys


def lines(binary: str, *arguments: str) -> list[str]:
    return subprocess.run([binary, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def times(binary: str, title: str) -> dict[str, float]:
    """Nanoseconds for each contender. Ours is the first."""
    return {name: float(time) for name, time in (line.split("\t") for line in lines(binary, title))}


def ratio(row: dict[str, float]) -> str:
    """A name that ends in `*` is shown but not ranked."""
    ours, *peers = row.items()
    return f"{min(time for name, time in peers if not name.endswith('*')) / ours[1]:.2f}"


def main(default: str, native: str, wanted: str = "") -> None:
    print("| Work | Ours, ns | Peers, ns | Ratio | Default flags | Native flags |\n|---|---|---|---|---|---|")
    for title in (title for title in lines(default) if wanted in title):
        builds = [times(binary, title) for binary in (default, native)]
        best = {name: min(build[name] for build in builds if name in build) for name in builds[0] | builds[1]}
        (_, ours), *peers = best.items()
        shown = ", ".join(f"{name} {time:.1f}" for name, time in peers).replace("*", "\\*")
        print(f"| {title} | {ours:.1f} | {shown} | {' | '.join(map(ratio, [best, *builds]))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
