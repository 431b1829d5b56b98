"""Calls adapter_probe.cpp, which lists the verbs."""
import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from stand_in import build_folder

PASSWORD = "s3cret-pw"
# Variables for a table's password_env or token_env.
SECRETS = {"RIGHT_PASSWORD": PASSWORD, "WRONG_PASSWORD": "n0t-the-pw"}


class ProbeError(Exception):
    """Its text begins with the kind: input, unreachable, broken, denied or refused."""


def probe(table: Mapping[str, object], *words: object, env: Mapping[str, str] | None = None) -> Any:
    result = subprocess.run([build_folder() / "tests/adapter_probe", *map(str, words)],
                            input=json.dumps(table), env={**os.environ, **SECRETS, **(env or {})},
                            capture_output=True, text=True, timeout=120, check=False)
    for secret in SECRETS.values():
        assert secret not in result.stdout + result.stderr, "a secret was shown"
    if result.returncode != 0:
        raise ProbeError(result.stderr)
    return json.loads(result.stdout)
