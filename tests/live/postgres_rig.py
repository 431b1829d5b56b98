"""A real PostgreSQL server in a folder of its own. It needs root, and a network namespace of its own."""
import select
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

PORT = 54329
PASSWORD = "rig-password"


class Postgres:
    def __init__(self) -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: int(path.parent.name))
        self.folder = Path(tempfile.mkdtemp(prefix="berth-"))
        shutil.chown(self.folder, "postgres")
        self.data = self.folder / "data"
        # Its order of text is not that of the bytes, as on most servers.
        self.call("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", "--locale-provider=icu",
                  "--icu-locale=en", "--auth-local=peer", "--auth-host=scram-sha-256", self.data)
        with (self.data / "postgresql.conf").open("a") as settings:
            # Only its processes ever crash, so what it has handed to the kernel is as good as on disk.
            settings.write(f"fsync = off\nport = {PORT}\nlisten_addresses = '127.0.0.1'\n"
                           f"unix_socket_directories = '{self.folder}'\n")
        self.start()
        self.query(f"CREATE ROLE berth LOGIN PASSWORD '{PASSWORD}'")

    def call(self, program: str, *words: str | Path) -> str:
        result = subprocess.run([self.programs / program, *words], user="postgres", cwd=self.folder,
                                capture_output=True, text=True, timeout=90, check=False)
        if result.returncode != 0:
            raise AssertionError(f"{program} failed: {result.stdout}{result.stderr}")
        return result.stdout

    def start(self) -> None:
        self.call("pg_ctl", "start", "-D", self.data, "--log", self.folder / "server.log")

    def crash(self) -> None:
        """With no checkpoint, so that the next start has only the write-ahead log to go by."""
        if (self.data / "postmaster.pid").exists():
            self.call("pg_ctl", "stop", "-D", self.data, "--mode=immediate")

    def remove(self) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def query(self, sql: str, database: str = "postgres") -> list[str]:
        return self.call("psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", f"--port={PORT}",
                         f"--host={self.folder}", "--command", sql, database).splitlines()

    def create(self, database: str) -> str:
        """Returns its address, for a role that owns it and has no other rights."""
        self.query(f"CREATE DATABASE {database} OWNER berth")
        return f"host=127.0.0.1 port={PORT} user=berth password={PASSWORD} dbname={database}"


class Relay(socketserver.ThreadingTCPServer):
    """Another way to the server. While `passing` is clear it drops nothing, and passes nothing on."""
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.port = self.server_address[1]
        self.passing = threading.Event()
        self.passing.set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def finish_request(self, request: Any, client_address: object) -> None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", PORT)) as server:
            while True:
                source = select.select([request, server], [], [])[0][0]
                self.passing.wait()
                data = source.recv(1 << 16)
                if not data:
                    return
                (server if source is request else request).sendall(data)
