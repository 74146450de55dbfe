"""Runs a benchmark's default and native builds row by row. The times are those of the default build."""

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
    print("| Work | Ours, ns | Peers, ns | Ratio | With native flags |\n|---|---|---|---|---|")
    for title in (title for title in lines(default) if wanted in title):
        builds = [times(binary, title) for binary in (default, native)]
        (_, ours), *peers = builds[0].items()
        shown = ", ".join(f"{name} {time:.1f}" for name, time in peers).replace("*", "\\*")
        print(f"| {title} | {ours:.1f} | {shown} | {' | '.join(map(ratio, builds))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
