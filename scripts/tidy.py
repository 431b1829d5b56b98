#!/usr/bin/env python3
"""Runs clang-tidy in parallel, skipping each source that has passed before with the same inputs.

Run it from the project's root. Naming a header checks every source that includes it.
"""
import argparse
import hashlib
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# The flags are GCC's, and GCC is the judge of compiler warnings.
TIDY = ["clang-tidy-19", "-p", "build", "--quiet", "--extra-arg=-w"]
INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Source:
    path: Path
    invocation: str
    inputs: frozenset[Path]
    key: str


def project_inputs(root: Path, source: Path) -> frozenset[Path]:
    """The source, the project's headers that it reaches, and the settings that apply to it."""
    found = {source}
    unread = [source]
    while unread:
        path = unread.pop()
        for name in INCLUDE.findall((root / path).read_text()):
            for header in (path.parent / name, Path("src", name), Path("tests", name)):
                if header not in found and (root / header).is_file():
                    found.add(header)
                    unread.append(header)
    settings = {folder / ".clang-tidy" for folder in source.parents}
    return frozenset(found | {path for path in settings if (root / path).is_file()})


def describe(root: Path, source: Path, invocation: str) -> Source:
    """The key leaves out where the project is, so that every checkout shares one cache."""
    inputs = project_inputs(root, source)
    digest = hashlib.sha256(invocation.replace(str(root), "").encode())
    for path in sorted(inputs):
        digest.update(b"\0%s\0%s" % (bytes(path), (root / path).read_bytes()))
    return Source(source, invocation, inputs, digest.hexdigest())


def compiled_sources(root: Path) -> list[Source]:
    # The lines after the version name this machine's processor.
    version = subprocess.check_output([TIDY[0], "--version"], text=True).splitlines()[0]
    sources = []
    for entry in json.loads((root / "build/compile_commands.json").read_text()):
        path = Path(entry["file"]).resolve().relative_to(root)
        if path.parts[0] != "build":
            sources.append(describe(root, path, " ".join([version, *TIDY, entry["command"]])))
    return sources


def passes(source: Source, cache: Path) -> bool:
    result = subprocess.run([*TIDY, str(source.path)], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    # An edit during the run would leave the key describing something that was not checked.
    if describe(Path.cwd(), source.path, source.invocation) == source:
        (cache / source.key).touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="where passes are remembered")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()

    sources = [source for source in compiled_sources(Path.cwd()) if source.inputs & set(args.files)]
    unreached = set(args.files).difference(*(source.inputs for source in sources))
    for path in sorted(unreached):
        print(f"{path}: nothing in build/compile_commands.json compiles or includes it")

    args.cache.mkdir(parents=True, exist_ok=True)
    stale = [source for source in sources if not (args.cache / source.key).exists()]
    print(f"{len(stale)} of {len(sources)} sources have changed since they passed", flush=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(pool.map(lambda source: passes(source, args.cache), stale))
    return 0 if all(results) and not unreached else 1


if __name__ == "__main__":
    sys.exit(main())
