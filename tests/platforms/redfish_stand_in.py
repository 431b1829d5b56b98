"""One server's Redfish controller, shaped after the DMTF's schemas.

    with RedfishStandIn(password="secret") as bmc:
        config = f'[power.hosts.a]\\nredfish = "{bmc.url}"\\nuser = "{bmc.user}"\\npassword_env = "..."'
        bmc.power_state = "Off"
"""
import base64
from collections.abc import Callable
from typing import Any

from stand_in import Reply, Request, StandIn, json_reply

ROOT = "/redfish/v1"
CHASSIS = f"{ROOT}/Chassis/Rack1"
STATE_AFTER = {"On": "On", "ForceOn": "On", "GracefulShutdown": "Off", "ForceOff": "Off"}


def link(path: str) -> dict[str, str]:
    return {"@odata.id": path}


def error_reply(status: int, message: str) -> Reply:
    return json_reply({"error": {"code": "Base.1.0.GeneralError", "message": "See ExtendedInfo.",
                                 "@Message.ExtendedInfo": [{"Message": message}]}}, status)


class RedfishStandIn(StandIn):
    """`modern` chooses ActionInfo and EnvironmentMetrics over inline reset types and Power."""

    def __init__(self, password: str, user: str = "berth", modern: bool = False, tls: bool = False) -> None:
        super().__init__(tls)
        self.user = user
        self.password = password
        self.modern = modern
        self.systems = ["Node1"]  # They share one state.
        self.page_size = 10
        self.power_state: str | None = "On"
        self.watts: float | None = 212
        self.health = {"system": "OK", "memory": "OK", "chassis": "OK"}
        self.reset_types: list[str] | None = [*STATE_AFTER, "PushPowerButton"]
        self.resets: list[tuple[str, str]] = []  # The system and the type.
        self.on_reset: Callable[[str], None] = lambda reset_type: None

    def handle(self, request: Request) -> Reply:
        path = request.path.rstrip("/")
        credential = base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        if path not in ("/redfish", ROOT) and request.headers.get("authorization") != f"Basic {credential}":
            return error_reply(401, "The credential is not valid.")
        for system in self.systems:
            if (request.method, path) == ("POST", self._reset_target(system)):
                return self._reset(system, request)
        resource = self._resources(int(request.query.get("$skip", "0"))).get(path)
        if resource is None:
            return error_reply(404, f"There is no {path}.")
        return json_reply({**link(path), **resource}) if request.method == "GET" else Reply(405)

    @staticmethod
    def _reset_target(system: str) -> str:
        return f"{ROOT}/Systems/{system}/Actions/ComputerSystem.Reset"

    def _reset(self, system: str, request: Request) -> Reply:
        if request.headers.get("content-type") != "application/json":
            return error_reply(415, "The body must be JSON.")
        reset_type = request.json().get("ResetType")
        if reset_type not in (self.reset_types or STATE_AFTER):
            return error_reply(400, f"{reset_type} is not an accepted ResetType.")
        state = STATE_AFTER.get(reset_type, "Off" if self.power_state == "On" else "On")
        if state == self.power_state:
            return error_reply(409, f"The server is already {state}.")
        self.resets.append((system, reset_type))
        self.power_state = state
        self.on_reset(reset_type)
        return Reply(204)

    def _resources(self, skip: int) -> dict[str, dict[str, Any]]:
        members = [link(f"{ROOT}/Systems/{system}") for system in self.systems]
        collection = {"Name": "Systems", "Members@odata.count": len(members),
                      "Members": members[skip:skip + self.page_size]}
        if skip + self.page_size < len(members):
            collection["Members@odata.nextLink"] = f"{ROOT}/Systems?$skip={skip + self.page_size}"
        meter = "EnvironmentMetrics" if self.modern else "Power"
        resources: dict[str, dict[str, Any]] = {
            "/redfish": {"v1": f"{ROOT}/"},
            ROOT: {"Id": "RootService", "RedfishVersion": "1.15.0" if self.modern else "1.0.2",
                   "Systems": link(f"{ROOT}/Systems"), "Chassis": link(f"{ROOT}/Chassis")},
            f"{ROOT}/Systems": collection,
            f"{ROOT}/Chassis": {"Name": "Chassis", "Members@odata.count": 1, "Members": [link(CHASSIS)]},
            CHASSIS: {"Id": "Rack1", "Status": {"Health": self.health["chassis"]},
                      meter: link(f"{CHASSIS}/{meter}"), "Links": {"ComputerSystems": members}},
            f"{CHASSIS}/{meter}": ({"PowerWatts": {"Reading": self.watts}} if self.modern
                                   else {"PowerControl": [{"PowerConsumedWatts": self.watts}]})}
        for system in self.systems:
            resources.update(self._system_resources(system))
        return resources

    def _system_resources(self, system: str) -> dict[str, dict[str, Any]]:
        path = f"{ROOT}/Systems/{system}"
        action: dict[str, Any] = {"target": self._reset_target(system)}
        if self.reset_types is not None and self.modern:
            action["@Redfish.ActionInfo"] = f"{path}/ResetActionInfo"
        elif self.reset_types is not None:
            action["ResetType@Redfish.AllowableValues"] = self.reset_types
        return {
            path: {"Id": system, "PowerState": self.power_state,
                   "Status": {"State": "Enabled", "Health": "OK", "HealthRollup": self.health["system"]},
                   "MemorySummary": {"Status": {"Health": self.health["memory"]}},
                   "Links": {"Chassis": [link(CHASSIS)]}, "Actions": {"#ComputerSystem.Reset": action}},
            f"{path}/ResetActionInfo": {
                "Parameters": [{"Name": "ResetType", "AllowableValues": self.reset_types}]}}
