"""'berth scale run' and 'init' against stand-ins, for what a real cluster does not do on demand."""
import json
import os
import re
import tempfile
import tomllib
import unittest
import urllib.request
from pathlib import Path
from typing import Any

from scale_run import ScaleRun
from served import Served, until
from stand_in import Fault, Reply, Request, StandIn, json_reply, run_berth

PLUGIN = """#!/bin/sh
echo "$KUBERNETES_EXEC_INFO" >>"$0.runs"
printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
         "status": {"token": "%s"}}' "$(cat "$TOKEN_FILE")"
"""


class Cluster(StandIn):
    """Every workload has two replicas until it is patched. HPAs come one to a page."""

    def __init__(self) -> None:
        super().__init__(tls=True)
        self.token = "first-secret"
        self.replicas: dict[str, int] = {}
        self.autoscalers: list[Any] = []
        self.pods: list[Any] = []

    def handle(self, request: Request) -> Reply:
        if request.headers.get("authorization") != f"Bearer {self.token}":
            return json_reply({"kind": "Status", "message": "Unauthorized"}, 401)
        if request.path.endswith("/horizontalpodautoscalers"):
            page = int(request.query.get("continue", 0))
            return json_reply({
                "kind": "HorizontalPodAutoscalerList", "items": self.autoscalers[page:page + 1],
                "metadata": {"continue": str(page + 1) if page + 1 < len(self.autoscalers) else ""}})
        if request.path.endswith("/pods"):
            return json_reply({"kind": "PodList", "items": self.pods})
        if request.path == "/apis/example.org/v1":
            return json_reply({
                "resources": [{"name": "cacti", "kind": "Cactus"},
                              {"name": "cacti/status", "kind": "Cactus"}]})
        workload = request.path.split("/", 6)[6].removesuffix("/scale")
        if request.method == "PATCH":
            self.replicas[workload] = request.json()["spec"]["replicas"]
        count = self.replicas.get(workload, 2)
        return json_reply({
            "kind": "Scale", "metadata": {"resourceVersion": str(count)}, "spec": {"replicas": count},
            "status": {"replicas": count, "updatedReplicas": count, "readyReplicas": count,
                       "selector": "a=b"}})

    def add_autoscaler(self, target: str, *metrics: Any, space: str = "shop") -> None:
        self.autoscalers.append({
            "metadata": {"name": f"{target}-hpa", "namespace": space},
            "spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": target},
                     "maxReplicas": 9, "metrics": metrics}})


class Prometheus(StandIn):
    """Gives a fresh 35 for any query, and has no history and no failing target."""

    def handle(self, request: Request) -> Reply:
        form = request.form()
        value = form.get("time") if "timestamp(" in form["query"] else "35"
        result = [{"metric": {"copy": str(copy)}, "value": [0, value]}
                  for copy in range({"two": 2, "up == 0": 0}.get(form["query"], 1))]
        return json_reply({
            "status": "success",
            "data": {"resultType": "vector", "result": result if "time" in form else []}})


def resource(name: str, percent: int) -> Any:
    return {"type": "Resource",
            "resource": {"name": name, "target": {"type": "Utilization", "averageUtilization": percent}}}


def pod(ready: str, restarts: int = 0) -> Any:
    def asking(name: str, cpu: str) -> Any:
        return {"name": name, "resources": {"requests": {"cpu": cpu, "memory": "1Ki"}}}

    return {
        "metadata": {"creationTimestamp": "2024-01-01T00:00:00Z"},
        "spec": {
            "containers": [asking("app", "1")],
            "initContainers": [asking("setup", "8"), {**asking("proxy", "250m"), "restartPolicy": "Always"}]},
        "status": {
            "containerStatuses": [{"restartCount": restarts}],
            "conditions": [
                {"type": "Ready", "status": "True", "lastTransitionTime": f"2024-01-01T{ready}Z"}]}}


class ScaleRunTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="berth-scale-")))
        self.cluster = self.enterContext(Cluster())
        self.prometheus = self.enterContext(Prometheus())
        self.config = self.folder / "berth.toml"
        self.kubeconfig = self.folder / "kubeconfig"
        # Nothing may find the machine's own cluster.
        self.environment = {**os.environ, "HOME": str(self.folder), "XDG_STATE_HOME": str(self.folder),
                            "KUBECONFIG": str(self.kubeconfig), "KUBERNETES_SERVICE_HOST": "127.0.0.1",
                            "KUBERNETES_SERVICE_PORT": str(self.cluster.port)}
        self.log_in("token: first-secret")
        self.configure("web")

    def log_in(self, user: str, cluster: str = "") -> None:
        self.kubeconfig.write_text(f"""
            current-context: here
            contexts:
            - {{name: here, context: {{cluster: lab, user: me, namespace: shop}}}}
            clusters:
            - {{name: lab, cluster: {{server: "{self.cluster.url}",
                                    certificate-authority: {self.cluster.ca_file}, {cluster}}}}}
            users:
            - {{name: me, user: {{{user}}}}}""")

    def configure(self, *names: str, last: str = "", query: str = "load") -> None:
        table = '[services.{0}]\nworkload = "deploy/{0}"\nquery = "{1}"\ncapacity = 10\n'
        self.config.write_text(f"""[prometheus]
            url = "{self.prometheus.url}"
            [scale]
            every = "100ms"
            mode = "write"
            namespace = "shop"
            max_replicas = 9
            reactive_target = 1
            models = "models"
            listen = "127.0.0.1:0"
            """ + "".join(table.format(name, query) for name in names) + last)

    def berth(self, *args: str, status: int = 0) -> str:
        result = run_berth("scale", *args, cwd=self.folder, env=self.environment)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertNotIn("first-secret", result.stdout + result.stderr)
        return result.stdout + result.stderr

    def start(self) -> ScaleRun:
        return self.enterContext(ScaleRun(self.config, self.environment))

    def test_a_trial_says_that_it_is_reactive_and_changes_nothing(self) -> None:
        self.assertRegex(self.berth("run", "--once"), r"web +2 +4 +reactive")
        self.assertEqual(self.cluster.replicas, {})
        self.assertFalse((self.folder / "models").exists())

    def test_follows_a_token_that_is_rotated(self) -> None:
        token = self.folder / "token"
        (self.folder / "plugin").write_text(PLUGIN)
        (self.folder / "plugin").chmod(0o755)
        plugin = f"""exec: {{apiVersion: client.authentication.k8s.io/v1, command: ./plugin,
                     provideClusterInfo: true, env: [{{name: TOKEN_FILE, value: {token}}}]}}"""
        for user in ("tokenFile: token", plugin, "token: TOKEN"):
            for secret in ("first-secret", "second-secret" * 500):
                with self.cluster.lock:
                    self.cluster.token = secret
                    token.write_text(secret)
                    self.log_in(user.replace(": TOKEN", f": {secret}") if user.startswith("token:") else user)
                if secret == "first-secret":
                    run = self.start()
                run.expect("web", times=3, action="kept")
            self.assertEqual(run.stop(), 0)
        runs = (self.folder / "plugin.runs").read_text().splitlines()
        self.assertEqual([json.loads(line)["spec"]["cluster"]["server"] for line in runs],
                         [self.cluster.url] * 2)

    def test_the_first_of_several_kubeconfigs_decides(self) -> None:
        first = self.folder / "first"
        first.write_text("users: [{name: me, user: {token: other}}]")
        self.cluster.token = "other"
        self.environment["KUBECONFIG"] = f"{self.folder}/absent:{first}::{self.kubeconfig}"
        self.berth("run", "--once")

    def test_a_bad_kubeconfig_is_named_without_its_secrets(self) -> None:
        printing = "exec: {apiVersion: v1, command: echo, args: [first-secret]}"
        absent = "exec: {apiVersion: v1, command: ./absent, installHint: Install it.}"
        for user, cluster, status, cause in (
                ("token: first-secret", "insecure-skip-tls-verify: true", 2, "does not skip verifying"),
                ("client-key-data: first-secret!", "", 2, "client-key-data is not Base64"),
                ("auth-provider: {name: oidc}", "", 2, "use an exec plugin"),
                ("tokenFile: absent", "", 2, "absent"), ("token: [first-secret", "", 2, "not valid YAML"),
                (printing, "", 3, "printed no ExecCredential"), (absent, "", 3, "Install it.")):
            self.log_in(user, cluster)
            self.assertIn(cause, self.berth("run", "--once", status=status))
        self.kubeconfig.unlink()
        self.assertIn("names no file", self.berth("run", "--once", status=2))

    def test_finds_an_hpa_on_a_later_page_and_writes_nothing_if_it_cannot_look(self) -> None:
        for target in ("a", "b", "web"):
            self.cluster.add_autoscaler(target)
        run = self.start()
        run.expect("web", problem="the HPA web-hpa owns")
        self.cluster.inject(Fault.UNAVAILABLE, path="horizontalpodautoscalers")
        run.expect("web", times=2, problem="503")
        self.assertEqual(self.cluster.replicas, {})
        self.assertEqual(run.log.read_text().count("503"), 1)

    def test_writes_again_after_a_conflict(self) -> None:
        self.cluster.inject(json_reply({"reason": "Conflict"}, 409), method="PATCH", times=1)
        run = self.start()
        run.expect("web", action="kept")
        self.assertEqual((run.rounds[0]["action"], run.rounds[0]["problems"]), ("written", []))
        self.assertEqual([request.json() for request in self.cluster.requests if request.method == "PATCH"],
                         [{"metadata": {"resourceVersion": "2"}, "spec": {"replicas": 4}}] * 2)

    def test_a_service_that_hangs_holds_up_no_other(self) -> None:
        self.configure(
            "stuck", last="""[services.plant]
            workload = "Cactus/a b?"
            api_version = "example.org/v1"
            query = "load"
            capacity = 10""")
        self.cluster.inject(Fault.HANG, path="/stuck")
        run = self.start()
        run.expect("plant", times=5, action="kept")
        self.assertEqual({found["service"] for found in run.rounds}, {"plant"})
        self.assertEqual(self.cluster.replicas, {"cacti/a%20b%3F": 4})

    def test_a_query_of_several_series_is_refused(self) -> None:
        self.configure("web", query="two")
        self.assertIn("gives 2 series, not one", self.berth("run", "--once", status=3))

    def test_stops_publishing_when_it_stops_deciding(self) -> None:
        self.config.write_text(self.config.read_text().replace('"write"', '"publish"\nexpiry = "2s"'))
        run = self.start()
        run.expect("web", action="published")
        url = re.findall(r"http://\S+/metrics", run.log.read_text())[0]

        def is_published() -> bool:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as page:
                return b'berth_wanted_replicas{berth_service="web"' in page.read()

        self.assertTrue(is_published())
        self.prometheus.inject(Fault.HANG)
        self.assertFalse(all(is_published() and not self.prometheus.stopping.wait(0.1) for _ in range(200)))

    def test_a_damaged_model_is_set_aside(self) -> None:
        model = self.folder / "models/web.json"
        model.parent.mkdir()
        model.write_text("{")
        run = self.start()
        run.expect("web", action="kept")
        self.assertEqual(run.stop(), 0)
        self.assertIn("its saved model is not used", run.log.read_text())
        self.assertEqual((self.folder / "models/web.json.unused").read_text(), "{")
        self.assertIn("version", json.loads(model.read_text()))

    def test_init_restates_what_it_can_and_keeps_names_as_text(self) -> None:
        odd = "a.b\"'''\n[x]\x7f"
        queue = {
            "type": "External",
            "external": {
                "target": {"averageValue": "1500m"},
                "metric": {
                    "name": "queue",
                    "selector": {
                        "matchLabels": {"app.io/name": odd},
                        "matchExpressions": [{"key": "zone", "operator": "In", "values": ["a.b", "c"]}]}}}}
        latency = {"type": "Object", "object": {"metric": {"name": "latency"}, "target": {"value": "1"}}}
        self.cluster.add_autoscaler("web", resource("memory", 50), resource("cpu", 80), latency)
        self.cluster.add_autoscaler("web", queue, space="test")
        self.cluster.add_autoscaler(odd, resource("cpu", 80))
        self.cluster.add_autoscaler("slow", latency)
        self.cluster.pods = [pod("00:00:20"), pod("00:00:45"), pod("00:09:00", restarts=1), pod("08:00:00")]
        self.config.unlink()
        said = self.berth("init", "--prometheus", self.prometheus.url, "--all-namespaces")
        self.assertIn("latency has a target that is not per replica", said)
        self.assertIn("HPA shop/slow-hpa: no service is made of it", said)

        services = tomllib.loads(self.config.read_text())["services"]
        self.assertEqual(list(services), ["shop/web", "test/web", odd])
        self.assertEqual(services["shop/web"]["startup"], "45s")
        self.assertEqual([(metric["name"], metric["capacity"]) for metric in services["shop/web"]["metrics"]],
                         [("cpu", 1), ("memory", 1024)])
        self.assertEqual(services["test/web"]["metrics"][0]["query"],
                         'sum({__name__="queue",app_io_name="a.b\\"\'\'\'\\n[x]\x7f",zone=~"a\\\\.b|c"})')
        self.assertIn('pod=~"a\\\\.b\\"\'\'\'\\n\\\\[x\\\\]\x7f-', services[odd]["metrics"][0]["query"])
        self.berth("run", "--once")

    def test_the_service_writes_a_count_only_once_it_is_approved(self) -> None:
        self.configure("web")
        token = run_berth("token", "create", "ada", "--role", "operator", "--config", self.config,
                          env=self.environment).stdout.strip()
        with Served("--config", self.config, token=token, env=self.environment) as served:
            number = served.pending_plan("scale")["id"]
            until(lambda: served.call("GET", "/v1/services/web").status == 200, "the first round")
            [web] = served.get("/v1/services")["services"]
            self.assertEqual([web[key] for key in ("action", "replicas", "wanted", "plan")],
                             ["held", 2, 4, number])
            self.assertEqual(self.cluster.replicas, {})
            self.assertEqual(served.ok("POST", f"/v1/plans/{number}/approve")["detail"]["to"], 4)
            self.assertEqual(served.ended_plan(number)["state"], "done")
            self.assertEqual(self.cluster.replicas, {"deployments/web": 4})
            self.assertEqual(served.get("/v1/audit")["entries"][0]["detail"], "web from 2 to 4")
            self.assertEqual(served.get("/v1/services/web")["history"][0]["load"], 35)
            self.assertIn('berth_service_load{berth_service="web"', served.get("/metrics"))
            self.assertEqual(served.call("GET", "/v1/services/other").status, 404)


if __name__ == "__main__":
    unittest.main()
