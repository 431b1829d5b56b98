#!/usr/bin/env python3
"""Runs clang-tidy in parallel, skipping each source that has passed before with the same inputs.

Run it from the project's root. Naming a header checks every source that includes it.
"""
import argparse
import hashlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# GCC is the judge of compiler warnings, and its standard library is the one to read.
COMMON_FLAGS = ["-std=c++20", "-w", "--gcc-toolchain=/usr", "--sysroot=/"]
# Of the build's flags, those that change what a source means.
MEANING = re.compile(r"(?<!\S)(?:-[DI]|-isystem )(?:\\.|\"[^\"]*\"|\S)+")
PRECOMPILED = re.compile(r"-include (\S+/cmake_pch\.hxx)")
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


def compiled_sources(root: Path, version: str) -> list[Source]:
    sources = []
    for entry in json.loads((root / "build/compile_commands.json").read_text()):
        path = Path(entry["file"]).resolve().relative_to(root)
        if path.parts[0] != "build":
            sources.append(describe(root, path, " ".join([version, *COMMON_FLAGS, entry["command"]])))
    return sources


def precompile(sources: list[Source], programs: Path, folder: Path) -> dict[str, Path]:
    """Clang cannot read the build's precompiled headers, so it gets its own."""
    headers = {header for source in sources for header in PRECOMPILED.findall(source.invocation)}
    outputs = {header: folder / f"{number}.pch" for number, header in enumerate(headers)}
    for header, output in outputs.items():
        subprocess.run([programs / "clang++-22", *COMMON_FLAGS, "-DFMT_SHARED", "-fpch-instantiate-templates",
                        "-xc++-header", header, "-o", output], check=True)
    return outputs


def passes(source: Source, programs: Path, precompiled: dict[str, Path], cache: Path) -> bool:
    flags = COMMON_FLAGS + shlex.split(" ".join(MEANING.findall(source.invocation)))
    for header in PRECOMPILED.findall(source.invocation):
        flags += ["-include-pch", str(precompiled[header])]
    result = subprocess.run([programs / "clang-tidy", "--quiet", source.path, "--", *flags],
                            capture_output=True, text=True)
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
    parser.add_argument("--programs", type=Path, required=True, help="the folder of clang-tidy and clang++")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()

    # The folder is named after the programs' versions.
    sources = [source for source in compiled_sources(Path.cwd(), args.programs.parent.name)
               if source.inputs & set(args.files)]
    unreached = set(args.files).difference(*(source.inputs for source in sources))
    for path in sorted(unreached):
        print(f"{path}: nothing in build/compile_commands.json compiles or includes it")

    args.cache.mkdir(parents=True, exist_ok=True)
    stale = [source for source in sources if not (args.cache / source.key).exists()]
    print(f"{len(stale)} of {len(sources)} sources have changed since they passed", flush=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(args.jobs) as pool:
        precompiled = precompile(stale, args.programs, Path(folder))
        results = list(pool.map(lambda source: passes(source, args.programs, precompiled, args.cache), stale))
    return 0 if all(results) and not unreached else 1


if __name__ == "__main__":
    sys.exit(main())
