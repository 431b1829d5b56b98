"""Keystone, Nova and Placement on one port, with the fields that Berth reads. Tests set their state."""
import re
import time
from datetime import datetime, timezone
from email.utils import formatdate
from typing import Any
from urllib.parse import urlencode

from stand_in import Reply, Request, StandIn, json_reply

PASSWORD = "s3cret-9917"
HOST = "OS-EXT-SRV-ATTR:host"
STATE = "OS-EXT-STS:vm_state"
TASK = "OS-EXT-STS:task_state"
LONG_AGO = 1_700_000_000

Record = dict[str, Any]


def stamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%f")


def stock(total: int, reserved: int = 0, ratio: float = 1) -> Record:
    return {"total": total, "reserved": reserved, "allocation_ratio": ratio}


def not_found() -> Reply:
    return json_reply({"itemNotFound": {"code": 404, "message": "It could not be found."}}, 404)


class OpenStack(StandIn):
    def __init__(self, tls: bool = False) -> None:
        super().__init__(tls)
        self.version = 93
        self.roles = ["admin"]
        self.token_seconds = 3600.0
        self.tokens: list[str] = []
        self.clock_lead = 0
        self.link_base = f"{self.url}/compute"
        self.catalog: list[Record] = [{"type": kind, "endpoints": [
            {"interface": "public", "region_id": "one", "url": f"{self.url}/{kind}/"}]}
            for kind in ("compute", "placement")]
        self.services: dict[str, Record] = {}
        self.hypervisors: dict[str, Record] = {}
        self.providers: dict[str, Record] = {}
        self.servers: dict[str, Record] = {}
        self.aggregates: list[Record] = []
        self.groups: list[Record] = []
        self.actions: list[Record] = []  # Newest first, as are the migrations.
        self.migrations: list[Record] = []
        for binary in "nova-scheduler", "nova-conductor":
            self.add_service(binary, binary)

    def now(self) -> str:
        return stamp(time.time() + self.clock_lead)

    def add_service(self, host: str, binary: str = "nova-compute", **fields: object) -> None:
        self.services[host] = {"id": f"service-{host}", "binary": binary, "host": host, "zone": "nova",
                               "status": "enabled", "state": "up", "forced_down": False,
                               "disabled_reason": None, **fields}

    def add_host(self, host: str, **service: object) -> None:
        self.add_service(host, "nova-compute", **service)
        self.hypervisors[host] = {"id": host, "hypervisor_type": "QEMU", "service": {"host": host}}
        self.add_provider(host, host, VCPU=stock(16, ratio=4), MEMORY_MB=stock(65536, 4096))

    def add_provider(self, name: str, root: str, **inventories: Record) -> None:
        self.providers[name] = {"uuid": name, "root_provider_uuid": root, "generation": 1, "traits": [],
                                "inventories": inventories}

    def add_server(self, name: str, host: str | None, specs: Record | None = None,
                   **fields: object) -> Record:
        self.servers[name] = {
            "id": name, "name": name, "status": "ACTIVE", "tenant_id": "blue", HOST: host, STATE: "active",
            TASK: None, "OS-EXT-STS:power_state": 1, "locked": False, "tags": [], "metadata": {},
            "created": stamp(LONG_AGO), "updated": stamp(LONG_AGO), "OS-SRV-USG:launched_at": stamp(LONG_AGO),
            "flavor": {"vcpus": 2, "ram": 4096, "extra_specs": specs or {}}, **fields}
        return self.servers[name]

    def add_group(self, name: str, policy: str, members: list[str], **rules: int) -> None:
        self.groups.append({"id": name, "name": "group", "policy": policy, "rules": rules,
                            "members": members, "project_id": "own"})

    def end_migration(self, status: str, refusal: str | None = None) -> None:
        """Ends the newest."""
        migration = self.migrations[0]
        migration["status"] = status
        host = migration["dest_compute" if status == "completed" else "source_compute"]
        self.servers[migration["instance_uuid"]].update({HOST: host, TASK: None, "updated": self.now()})
        self.actions[0]["events"][0].update(result="Success" if refusal is None else "Error", details=refusal)

    def sent(self, method: str, part: str = "") -> list[Request]:
        return [request for request in self.requests if request.method == method and part in request.path]

    def handle(self, request: Request) -> Reply:
        if request.path == "/v3/auth/tokens":
            return self._log_in(request)
        if request.headers.get("x-auth-token") not in self.tokens:
            return json_reply({"error": {"message": "This requires authentication."}}, 401)
        _, service, *steps = request.path.split("/")
        if service == "placement":
            return json_reply(self._placement(steps, request.query))
        asked = request.headers["openstack-api-version"].replace("latest", f"2.{self.version}")
        assert re.fullmatch(r"compute 2\.\d+", asked) and int(asked.split(".")[1]) <= self.version
        reply = self._compute(steps, request)
        reply.headers.update({"OpenStack-API-Version": asked,
                              "Date": formatdate(time.time() + self.clock_lead, usegmt=True)})
        return reply

    def _log_in(self, request: Request) -> Reply:
        if PASSWORD.encode() not in request.body:
            return Reply(401)
        self.tokens.append(f"token-{len(self.requests)}")
        reply = json_reply({"token": {
            "issued_at": stamp(LONG_AGO) + "Z", "expires_at": stamp(LONG_AGO + self.token_seconds) + "Z",
            "user": {"id": "berth"}, "project": {"id": "own"}, "catalog": self.catalog,
            "roles": [{"name": role} for role in self.roles]}}, 201)
        reply.headers["X-Subject-Token"] = self.tokens[-1]
        return reply

    def _placement(self, steps: list[str], query: dict[str, str]) -> Record:
        providers = self.providers.values()
        if steps == ["traits"]:
            return {"traits": sorted({trait for provider in providers for trait in provider["traits"]})}
        if steps == ["resource_providers"]:
            return {"resource_providers": [
                provider for provider in providers if query.get("required") in (None, *provider["traits"])]}
        return {"inventories": self.providers[steps[1]]["inventories"]}

    def _compute(self, steps: list[str], request: Request) -> Reply:
        query = request.query
        match steps:
            case ["flavors"]:
                return json_reply({"flavors": []})
            case ["os-services"]:
                return json_reply({"services": [service for service in self.services.values()
                                                if query.items() <= service.items()]})
            case ["os-services", name]:
                service = self.services[name.removeprefix("service-")]
                service.update({"disabled_reason": None, **request.json()})
                return json_reply({"service": service})
            case ["os-hypervisors", "detail"]:
                return self._page("hypervisors", list(self.hypervisors.values()), request)
            case ["os-aggregates"]:
                return json_reply({"aggregates": self.aggregates})
            case ["os-server-groups"]:
                rest = self.groups[int(query.get("offset", 0)):]
                return json_reply({"server_groups": rest[:int(query["limit"])]})
            case ["os-migrations"]:
                return json_reply({"migrations": self.migrations[:int(query["limit"])]})
            case ["servers", "detail"]:
                assert query["all_tenants"] == "1"
                listed = [server for server in self.servers.values() if self._is_listed(server, query)]
                return self._page("servers", listed, request)
            case ["servers", name, *rest] if name in self.servers:
                return self._server(self.servers[name], rest, request)
        return not_found()

    @staticmethod
    def _is_listed(server: Record, query: dict[str, str]) -> bool:
        since, before = query.get("changes-since", ""), query.get("changes-before", "9")
        deleted = server["status"].endswith("DELETED")
        return (since <= server.get("updated", "") <= before
                and query.get("status") in (None, server["status"])
                and (deleted if "deleted" in query else not deleted or since != ""))

    def _page(self, key: str, items: list[Record], request: Request) -> Reply:
        ids = [item["id"] for item in items]
        first = ids.index(request.query["marker"]) + 1 if "marker" in request.query else 0
        limit = int(request.query["limit"])
        # As Nova does with a hypervisor whose service is gone, after it has cut the page.
        page = [item for item in items[first:first + limit] if not item.get("orphan")]
        body: Record = {key: page}
        if len(page) == limit:
            query = urlencode({**request.query, "marker": page[-1]["id"]})
            body[f"{key}_links"] = [{"rel": "next", "href": f"{self.link_base}/{key}/detail?{query}"}]
        return json_reply(body)

    def _server(self, server: Record, steps: list[str], request: Request) -> Reply:
        running = [migration for migration in self.migrations
                   if migration["status"] in ("queued", "preparing", "running", "post-migrating")]
        match steps:
            case []:
                return json_reply({"server": server})
            case ["action"]:
                return self._migrate(server, request.json()["os-migrateLive"]["host"])
            case ["migrations"]:
                return json_reply({"migrations": running})
            case ["migrations", _] if request.method == "DELETE":
                self.end_migration("cancelled")
                return Reply(202)
            case ["os-instance-actions"]:
                return json_reply({"instanceActions": self.actions})
        found = [action for action in self.actions if action["request_id"] == steps[1]]
        return json_reply({"instanceAction": found[0]}) if found else not_found()

    def _migrate(self, server: Record, target: str | None) -> Reply:
        number = len(self.actions) + 1
        server.update({TASK: "migrating", "updated": self.now()})
        self.actions.insert(0, {"action": "live-migration", "request_id": f"req-{number}", "user_id": "berth",
                                "start_time": self.now(),
                                "events": [{"event": "conductor_live_migrate_instance", "result": None}]})
        self.migrations.insert(0, {"id": number, "instance_uuid": server["id"], "status": "accepted",
                                   "source_compute": server[HOST], "dest_compute": target,
                                   "created_at": self.now(), "updated_at": None})
        return Reply(202, headers={"X-OpenStack-Request-Id": f"req-{number}"})
