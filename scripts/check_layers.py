#!/usr/bin/env python3
"""Checks that each folder of src/ includes only those before it, and that decisions stay pure.

Usage, from the project's root: check_layers.py FILE...
"""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# These run unchanged in the simulator and on a live cluster, so they may not reach outside.
PURE_LAYERS = ["base", "fleet", "check", "predict", "decide"]
LAYERS = PURE_LAYERS + [
    "formats", "control", "simulate", "io", "platforms", "store", "report", "config", "app",
    "server", "cli",
]

IMPURITIES = {
    "does I/O": re.compile(
        r"<(iostream|fstream|filesystem|cstdio|stdio\.h|unistd\.h|fcntl\.h|fmt/os\.h|(sys|spdlog|curl)/.*)>"
        r"|\bstd::(cin|cout|cerr|clog|system|[io]?fstream|filesystem)\b"
        r"|\bfmt::print\b|\b(f?printf|fopen|popen|getenv)\s*\("),
    "reads a clock": re.compile(
        r"<(ctime|time\.h)>|\b(system|steady|high_resolution)_clock\b|\bsleep_(for|until)\b"
        r"|\b(std::time|std::clock|clock_gettime|gettimeofday)\s*\(|\btime\(nullptr\)"),
    "uses global randomness": re.compile(r"\brandom_device\b|\b(s?rand|[dlms]rand48|getrandom)\s*\("),
}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')
STRING_OR_COMMENT = re.compile(r'"(\\.|[^"\\])*"|//.*')


def include_fault(layer: str, line: str) -> str | None:
    include = INCLUDE.match(line)
    if include is None:
        return None
    bracket, header = include.groups()
    folder = header.split("/")[0]
    if folder in LAYERS[LAYERS.index(layer) + 1:]:
        return f"{layer}/ may not include {folder}/, which comes after it"
    if ".." in header or (bracket == '"' and folder not in LAYERS):
        return f"name {header} by its path under src/"
    return None


def faults(path: Path, text: str) -> Iterator[str]:
    if path.parts[0] != "src":
        return
    layer = path.parts[1]
    if layer not in LAYERS:
        yield f"{path}:1: {layer} is not one of the layers in scripts/check_layers.py"
        return
    for number, line in enumerate(text.splitlines(), start=1):
        if fault := include_fault(layer, line):
            yield f"{path}:{number}: {fault}"
        if layer not in PURE_LAYERS:
            continue
        code = STRING_OR_COMMENT.sub("", line)
        for impurity, pattern in IMPURITIES.items():
            if found := pattern.search(code):
                yield f"{path}:{number}: '{found.group()}' {impurity}, which {layer}/ may not"


def main() -> int:
    found = [fault for path in map(Path, sys.argv[1:]) for fault in faults(path, path.read_text())]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
