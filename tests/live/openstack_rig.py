"""Real Keystone, Placement and Nova on loopback. Nova's hypervisor driver is its own fake one."""
import configparser
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from openstack_servers import KEYSTONE_PORT, NOVA_PORT, PLACEMENT_PORT
from stand_in import Reply, Request, StandIn, json_reply

KEYSTONE = f"http://127.0.0.1:{KEYSTONE_PORT}"
URLS = {"identity": f"{KEYSTONE}/v3", "compute": f"http://127.0.0.1:{NOVA_PORT}/v2.1",
        "placement": f"http://127.0.0.1:{PLACEMENT_PORT}"}
VERSIONS = {"identity": "3", "compute": "2.87", "placement": "1.28"}
PASSWORD = "rig-pass-4471"
IMAGE = "22222222-2222-4222-8222-222222222222"
UEFI_IMAGE = "33333333-3333-4333-8333-333333333333"
SERVERS = str(Path(__file__).with_name("openstack_servers.py"))
PATIENCE = 300

Sections = dict[str, dict[str, str]]


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.4)


class ImagesAndNetworks(StandIn):
    """Nova insists on asking Glance and Neutron: here are two images, and no port."""

    def handle(self, request: Request) -> Reply:
        image = {"id": IMAGE, "name": "blank", "status": "active", "visibility": "public", "size": 1,
                 "min_ram": 0, "min_disk": 0, "disk_format": "raw", "container_format": "bare", "tags": []}
        if request.path == "/v2/schemas/image":
            return json_reply({"name": "image", "properties": {key: {} for key in image}})
        if request.path == f"/v2/images/{UEFI_IMAGE}":
            return json_reply(dict(image, id=UEFI_IMAGE, hw_firmware_type="uefi"))
        if request.path.startswith("/v2/images/"):
            return json_reply(image)
        return json_reply({request.path.rsplit("/", 1)[1].replace("-", "_"): []})


class Cloud:
    def __init__(self, cleanup: ExitStack) -> None:
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="berth-openstack-")))
        self._cleanup = cleanup
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._token = ""
        self._configure(cleanup.enter_context(ImagesAndNetworks()).url)
        nova = self._spawn("nova", SERVERS, "nova", str(self.folder))
        self._spawn("placement", "/usr/bin/placement-api", "--host", "127.0.0.1", f"--port={PLACEMENT_PORT}")
        self._start_keystone()
        self._await("placement", lambda: self.call("placement", "GET", "/resource_providers"))
        assert nova.stdin is not None
        nova.stdin.close()
        self._await("nova", lambda: self.call("compute", "GET", "/flavors"))

    def call(self, service: str, method: str, path: str, body: object = None) -> Any:
        """As the administrator."""
        request = urllib.request.Request(
            URLS[service] + path, None if body is None else json.dumps(body).encode(), method=method,
            headers={"X-Auth-Token": self._token, "Content-Type": "application/json",
                     "OpenStack-API-Version": f"{service} {VERSIONS[service]}"})
        try:
            with urllib.request.urlopen(request, timeout=PATIENCE) as reply:
                self._token = reply.headers.get("X-Subject-Token", self._token)
                return json.loads(reply.read() or "null")
        except urllib.error.HTTPError as error:
            raise AssertionError(f"{method} {path}: {error.code} {error.read().decode()}") from None

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text()

    def _spawn(self, name: str, *args: str) -> "subprocess.Popen[bytes]":
        folders = {"OS_KEYSTONE_CONFIG_DIR": str(self.folder), "OS_PLACEMENT_CONFIG_DIR": str(self.folder)}
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen([sys.executable, "-B", *args], env={**os.environ, **folders},
                                       stdin=subprocess.PIPE, stdout=log, stderr=log)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        self._processes[name] = process
        return process

    def _await(self, name: str, ask: Callable[[], object]) -> None:
        def answers() -> bool:
            if self._processes[name].poll() is not None:
                raise AssertionError(f"{name} ended:\n{self.log(name)[-4000:]}")
            try:
                ask()
            except urllib.error.URLError:
                return False
            return True
        wait_until(answers, name)

    def _start_keystone(self) -> None:
        for step in (["db_sync"], ["fernet_setup", "--keystone-user=root", "--keystone-group=root"],
                     ["bootstrap", f"--bootstrap-password={PASSWORD}",
                      *(f"--bootstrap-{side}-url={URLS['identity']}" for side in ("public", "internal"))]):
            command = ["/usr/bin/keystone-manage", f"--config-file={self.folder}/keystone.conf", *step]
            if self._spawn("setup", *command).wait(PATIENCE) != 0:
                raise AssertionError(self.log("setup"))
        # Otherwise Keystone's own connections lock each other out.
        with closing(sqlite3.connect(self.folder / "keystone.db")) as database:
            database.execute("pragma journal_mode = wal")
        self._spawn("keystone", SERVERS, "keystone", str(self.folder))
        admin: dict[str, object] = {"name": "admin", "domain": {"id": "default"}}
        identity = {"methods": ["password"], "password": {"user": dict(admin, password=PASSWORD)}}
        self._await("keystone", lambda: self.call("identity", "POST", "/auth/tokens", {
            "auth": {"identity": identity, "scope": {"project": admin}}}))
        for kind in "compute", "placement":
            service = self.call("identity", "POST", "/services", {"service": {"type": kind}})["service"]
            for interface in "public", "internal":
                self.call("identity", "POST", "/endpoints", {
                    "endpoint": {"service_id": service["id"], "interface": interface, "url": URLS[kind]}})

    def _write(self, name: str, sections: Sections) -> None:
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_dict(sections)
        with (self.folder / name).open("w") as file:
            parser.write(file)

    def _configure(self, neighbours: str) -> None:
        def database(name: str) -> dict[str, str]:
            return {"connection": f"sqlite:///{self.folder}/{name}.db", "sqlite_synchronous": "false"}

        login = {"auth_type": "password", "auth_url": URLS["identity"], "username": "admin",
                 "password": PASSWORD, "project_name": "admin", "user_domain_id": "default",
                 "project_domain_id": "default"}
        tokens = {**login, "www_authenticate_uri": URLS["identity"]}
        keys = {"key_repository": str(self.folder / "keys")}
        self._write("keystone.conf", {"database": database("keystone"), "fernet_tokens": keys,
                                      "fernet_receipts": keys, "identity": {"password_hash_rounds": "4"}})
        self._write("placement.conf", {
            "keystone_authtoken": {**tokens, "service_type": "placement"},
            "placement_database": {**database("placement"), "sync_on_startup": "true"}})
        filters = {"request_id": "nova.api.compute_req_id:ComputeReqIdMiddleware.factory",
                   "faults": "nova.api.openstack:FaultWrapper.factory",
                   "tokens": "keystonemiddleware.auth_token:filter_factory",
                   "context": "nova.api.auth:NovaKeystoneContext.factory"}
        self._write("paste.ini", {
            "composite:osapi_compute": {"use": "call:nova.api.openstack.urlmap:urlmap_factory",
                                        "/v2.1": "main"},
            "pipeline:main": {"pipeline": " ".join([*filters, "api"])},
            **{f"filter:{name}": {"paste.filter_factory": factory} for name, factory in filters.items()},
            "app:api": {"paste.app_factory": "nova.api.openstack.compute:APIRouterV21.factory"}})
        self._write("nova.conf", {
            "DEFAULT": {"my_ip": "127.0.0.1", "state_path": str(self.folder), "transport_url": "fake:/",
                        "compute_driver": "fake.FakeLiveMigrateDriver", "osapi_compute_listen": "127.0.0.1",
                        "osapi_compute_listen_port": str(NOVA_PORT), "service_down_time": "3600",
                        "rpc_response_timeout": str(PATIENCE), "cpu_allocation_ratio": "3",
                        "ram_allocation_ratio": "1.25", "reserved_host_memory_mb": "2048",
                        "reserved_host_cpus": "2"},
            "wsgi": {"api_paste_config": str(self.folder / "paste.ini")},
            "oslo_concurrency": {"lock_path": str(self.folder)},
            "api_database": database("api"), "database": database("cell1"),
            "vnc": {"enabled": "false"}, "quota": {"driver": "nova.quota.NoopQuotaDriver"},
            "glance": {"api_servers": neighbours}, "neutron": {**login, "endpoint_override": neighbours},
            "placement": login, "keystone_authtoken": {**tokens, "service_type": "compute"}})
