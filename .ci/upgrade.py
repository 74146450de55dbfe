"""Applies each `diff` block of a changelog to the Rust and the Markdown in a folder. Each must change something."""

import re
import sys
from pathlib import Path


def main(changelog: str, folder: str) -> None:
    files = [path for pattern in ("*.rs", "*.md") for path in Path(folder).rglob(pattern)]
    for block in re.findall(r"^```diff\n(.*?)^```", Path(changelog).read_text(), re.MULTILINE | re.DOTALL):
        old, new = ("".join(line[1:] for line in block.splitlines(keepends=True) if line[0] == sign) for sign in "-+")
        matching = [path for path in files if old in path.read_text()]
        if not matching:
            sys.exit(f"no program of the release needs this step:\n{block}")
        for path in matching:
            path.write_text(path.read_text().replace(old, new))


if __name__ == "__main__":
    main(*sys.argv[1:])
