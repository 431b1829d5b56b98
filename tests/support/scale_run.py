"""A running 'berth scale run', and the decisions that it has printed."""
import json
import subprocess
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stand_in import berth_program


class ScaleRun:
    def __init__(self, config: Path, environment: Mapping[str, str]) -> None:
        self.log = config.with_suffix(".log")
        with open(self.log, "w") as log:
            self.process = subprocess.Popen(
                [berth_program(), "scale", "run", "--json", "--all", "--config", config], env=environment,
                stdout=subprocess.PIPE, stderr=log, text=True)
        self.rounds: list[Any] = []
        self._reader = threading.Thread(target=self._read)
        self._reader.start()

    def _read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self.rounds.append(json.loads(line))

    def expect(self, service: str, times: int = 1, problem: str = "", **fields: object) -> list[Any]:
        """Waits for that many further rounds that match, and returns all of the service's until then."""
        first = len(self.rounds)
        deadline = time.monotonic() + 60
        while True:
            seen = [found for found in self.rounds[first:] if found["service"] == service]
            if times <= sum(fields.items() <= found.items() and problem in " ".join(found["problems"])
                            for found in seen):
                return seen
            if self.process.poll() is not None or time.monotonic() > deadline:
                said = self.log.read_text()
                raise AssertionError(f"{service} never had {fields} {problem}: {seen[-2:]}\n{said}")
            time.sleep(0.02)

    def writes(self, service: str) -> list[int]:
        return [found["wanted"]
                for found in self.rounds if (found["service"], found["action"]) == (service, "written")]

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(60)

    def __enter__(self) -> "ScaleRun":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self._reader.join()
        assert self.process.stdout
        self.process.stdout.close()
