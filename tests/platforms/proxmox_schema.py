"""Checks requests and replies against Proxmox's own description of its API, where that is at hand."""
import functools
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

Json = Any
TYPES: dict[str, tuple[type, ...]] = {"string": (str,), "integer": (int,), "number": (int, float),
                                      "boolean": (int,), "array": (list,), "object": (dict,),
                                      "null": (type(None),)}
SPELLINGS = {"integer": r"-?\d+", "number": r"-?\d+(\.\d+)?", "boolean": "[01]"}


def reference_folder() -> Path | None:
    shared = os.environ.get("BERTH_SHARED")
    return Path(shared, "proxmox") if shared and Path(shared, "proxmox").is_dir() else None


def value_faults(value: Json, schema: Json, place: str) -> Iterator[str]:
    kind = schema.get("type")
    if kind in TYPES and not isinstance(value, TYPES[kind]) or kind == "boolean" and value not in (0, 1):
        yield f"{place}: {value!r} is no {kind}"
    elif "enum" in schema and value not in schema["enum"]:
        yield f"{place}: {value!r} is not one of {schema['enum']}"
    elif isinstance(value, list):
        for item in value:
            yield from value_faults(item, schema.get("items", {}), f"{place}[]")
    elif isinstance(value, dict):
        known = schema.get("properties", {})
        # "{id}" stands for any key, and "net[n]" for net0, net1 and so on.
        yield from (f"{place}: lacks {key}" for key, part in known.items()
                    if key not in value and not part.get("optional") and not key.startswith("{"))
        for key, item in value.items():
            part = known.get(key) or known.get(re.sub(r"\d+$", "[n]", key)) or known.get("{id}", {})
            yield from value_faults(item, part, f"{place}.{key}")


def parameter_faults(given: dict[str, str], known: dict[str, Json]) -> Iterator[str]:
    yield from (f"lacks {name}" for name, part in known.items()
                if name not in given and not part.get("optional"))
    for name, text in given.items():
        part = known.get(name)
        if part is None:
            yield f"has no parameter {name}"
        elif text not in part.get("enum", [text]) or not re.fullmatch(
                SPELLINGS.get(part["type"], ".+"), text):
            yield f"{name} cannot be {text!r}"
        elif "minimum" in part and float(text) < float(part["minimum"]):
            yield f"{name} is under its minimum"


class Schema:
    def __init__(self, file: Path) -> None:
        self._routes: list[tuple[list[str], Json]] = []
        pending = json.loads(file.read_text())
        while pending:
            entry = pending.pop()
            pending += entry.get("children", [])
            self._routes.append((entry["path"].split("/"), entry.get("info", {})))

    def _find(self, method: str, path: str) -> tuple[Json, dict[str, str]]:
        segments = path.split("/")
        for pattern, methods in self._routes:
            pairs = list(zip(pattern, segments))
            if len(pattern) == len(segments) and method in methods and all(
                    wanted == given or wanted.startswith("{") for wanted, given in pairs):
                return methods[method], {wanted[1:-1]: unquote(given) for wanted, given in pairs
                                         if wanted.startswith("{")}
        return None, {}

    def request_faults(self, method: str, path: str, parameters: dict[str, str]) -> list[str]:
        call, in_path = self._find(method, path)
        if call is None or not call.get("allowtoken"):
            return [f"{method} {path}: there is no such call for a token"]
        known = call["parameters"].get("properties", {})
        return [f"{method} {path}: {fault}" for fault in parameter_faults(parameters | in_path, known)]

    def reply_faults(self, method: str, path: str, data: Json) -> list[str]:
        return list(value_faults(data, self._find(method, path)[0]["returns"], f"{method} {path}"))


@functools.cache
def official_schema() -> Schema | None:
    folder = reference_folder()
    return Schema(folder / "pve-9.1-api-schema.json") if folder else None
