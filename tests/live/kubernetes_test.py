"""Scales workloads on a real kube-apiserver from a real Prometheus, beside the real HPA controller."""
import json
import math
import tempfile
import time
import tomllib
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kubernetes_rig import (ADMIN_TOKEN, API, DEPLOYMENTS, HPAS, PODS, PROMETHEUS, ROOT, STARTUP_SECONDS, Rig,
                            query, wait_for)
from scale_run import ScaleRun
from stand_in import run_berth

DAY = 86400
BEGAN = time.time()
CPU_SECONDS = "container_cpu_usage_seconds_total"
EXAMPLES = ROOT / "examples/kubernetes"
HEAD = f'''
[prometheus]
url = "{PROMETHEUS}"
[scale]
every = "250ms"
expiry = "5s"
namespace = "shop"
max_replicas = 30
reactive_target = "100%"
startup = "1s"
step = "1s"
history = "1h"
stabilization = "1s"
rollout_settle = "1s"
'''


def daily_load(moment: float) -> float:
    """It rises fastest now, so that the time of day at which the tests run changes nothing."""
    return 100 + 60 * math.sin((moment - BEGAN) / DAY * 2 * math.pi)


def history() -> Iterator[tuple[str, int, float]]:
    now = int(time.time())
    for moment in range(now - 4 * DAY, now - 5, 60):
        yield "daily_requests", moment, daily_load(moment)


def service(app: str, mode: str = "write", extra: str = "") -> str:
    return f'''[services.{app}]
        workload = "deployment/{app}"
        mode = "{mode}"
        query = 'sum(requests{{app="{app}"}})'
        capacity = 10
        {extra}\n'''


def external_metric(app: str) -> Any:
    return {
        "type": "External",
        "external": {"metric": {"name": "requests", "selector": {"matchLabels": {"app": app}}},
                     "target": {"type": "AverageValue", "averageValue": "10"}}}


class KubernetesTest(unittest.TestCase):
    rig: Rig

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="berth-kubernetes-")))
        cls.rig = rig = cls.enterClassContext(Rig(folder))
        rig.exporter.series["daily_requests"] = lambda: daily_load(time.time())
        rig.start(history())
        # Berth runs with the example's rights, and no others.
        rig.kubectl("apply", "-f", EXAMPLES / "rbac.yaml")
        rig.kubectl("create", "rolebinding", "berth-write", "--role=berth-write",
                    "--serviceaccount=shop:berth")
        (folder / "account").mkdir()
        (folder / "account/ca.crt").write_bytes((folder / "server.crt").read_bytes())
        (folder / "account/token").write_text(rig.kubectl("create", "token", "berth"))
        wait_for("the first scrape", lambda: query('up{instance!="127.0.0.1:8471"} == 1'))

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(dir=self.rig.folder)))
        self.config = self.folder / "berth.toml"
        self.environment = {**self.rig.environment, "XDG_STATE_HOME": str(self.folder)}

    def tearDown(self) -> None:
        self.rig.api(HPAS, "DELETE")

    def configure(self, tables: str, access: str = 'service_account = "../account"') -> None:
        self.config.write_text(f"{HEAD}{tables}\n[kubernetes]\n{access}\n")

    def start(self) -> ScaleRun:
        return self.enterContext(ScaleRun(self.config, self.environment))

    def berth(self, *args: str | Path, status: int = 0) -> tuple[str, str]:
        result = run_berth("scale", *args, cwd=self.folder, env=self.environment)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stdout, result.stderr

    def deploy(self, app: str, replicas: int, load: object) -> None:
        self.rig.set_load(app, load)
        self.rig.deploy(app, replicas)
        wait_for("its load", lambda: query(f'requests{{app="{app}"}}'))

    def test_scales_a_deployment_and_holds_still_without_metrics(self) -> None:
        rig = self.rig
        self.deploy("cart", 2, 55)
        self.configure(service("cart", extra='stale_after = "20s"'))
        run = self.start()
        rig.wait_for_replicas("cart", 6)
        run.expect("cart", action="kept", basis="reactive", replicas=6)

        rig.set_load("cart", "NaN")
        run.expect("cart", times=8, problem="has no value", basis="holding")
        rig.prometheus.kill()
        rig.prometheus.wait()
        try:
            rig.set_load("cart", 25)
            run.expect("cart", times=8, problem="cannot be reached", basis="holding")
            self.assertEqual((rig.replicas("cart"), run.writes("cart")), (6, [6]))
        finally:
            rig.start_prometheus()
        rig.wait_for_replicas("cart", 3)

    def test_a_target_that_cannot_be_scraped_is_not_taken_for_less_load(self) -> None:
        rig, share = self.rig, 'requests{app="halved"}'
        rig.second_exporter.series[share] = lambda: 30
        self.deploy("halved", 6, 30)
        wait_for("both targets", lambda: len(query(share)) == 2)
        self.configure(service("halved", extra='stabilization = "2s"'))
        run = self.start()
        run.expect("halved", load=60)
        rig.second_exporter.series[share] = lambda: "garbled"
        try:
            run.expect("halved", times=12, load=30,
                       problem=f"cannot scrape 127.0.0.1:{rig.second_exporter.port}")
            self.assertEqual(run.writes("halved"), [])
        finally:
            rig.second_exporter.series.clear()
        rig.wait_for_replicas("halved", 3)

    def test_a_series_that_prometheus_only_repeats_is_stale(self) -> None:
        self.deploy("frozen", 4, f"5 {int(time.time() * 1000)}")
        self.configure(service("frozen", extra='stale_after = "1s"'))
        wait_for("it to age", lambda: query('time() - timestamp(requests{app="frozen"}) > 1.5'))
        self.start().expect("frozen", times=8, problem="is stale")
        self.assertEqual(self.rig.replicas("frozen"), 4)

    def test_our_hpa_agrees_with_the_real_controller(self) -> None:
        rig = self.rig
        self.deploy("ours", 5, 50)
        self.deploy("theirs", 5, 50)
        # With any behavior, the API server fills in the documented limits on scaling up.
        rig.autoscale("theirs", [external_metric("theirs")],
                      behavior={"scaleDown": {"stabilizationWindowSeconds": 1}})
        self.configure(service("ours", extra='policy = "hpa"'))
        run = self.start()

        def real_hpa_has_seen(load: int) -> bool:
            status = rig.api(f"{HPAS}/theirs").get("status", {})
            metric = (status.get("currentMetrics") or [{}])[0]
            average = metric.get("external", {}).get("current", {}).get("averageValue", "0")
            each = float(average.removesuffix("m")) / (1000 if average.endswith("m") else 1)
            count = status.get("desiredReplicas", 0)
            return bool(count == status.get("currentReplicas") and abs(each * count - load) < 0.1)

        # Within the tolerance, up, within it from below, and down.
        for load, expected in ((54, 5), (71, 8), (73, 8), (29, 3)):
            for app in ("ours", "theirs"):
                rig.set_load(app, load)
            wait_for("the real HPA", lambda: real_hpa_has_seen(load))
            rig.wait_for_replicas("theirs", expected)
            run.expect("ours", load=load, action="kept", replicas=expected, ready=expected)
        self.assertEqual(run.writes("ours"), [8, 3])

    def test_our_hpa_limits_a_jump_as_the_real_controller_does(self) -> None:
        rig = self.rig
        for app in ("our-jump", "their-jump"):
            self.deploy(app, 2, 250)
        rig.autoscale("their-jump", [external_metric("their-jump")],
                      behavior={"scaleDown": {"stabilizationWindowSeconds": 1}})
        self.configure(service("our-jump", extra='policy = "hpa"'))
        run = self.start()
        wait_for("the real HPA", lambda: rig.replicas("their-jump") > 2)
        first_step = rig.replicas("their-jump")
        wait_for("ours", lambda: run.writes("our-jump"))
        self.assertEqual((first_step, run.writes("our-jump")[0]), (6, 6))

    def test_refuses_an_hpas_workload_one_at_zero_and_one_that_is_reverted(self) -> None:
        rig = self.rig
        for app, replicas in (("owned", 2), ("asleep", 0), ("fought", 2), ("advised", 2)):
            self.deploy(app, replicas, 35)
        self.configure(
            service("owned") + service("asleep") + service("fought") + service("advised",
                                                                               "recommend") + service("gone"))
        run = self.start()
        run.expect("owned", action="kept", replicas=4)
        run.expect("fought", action="kept", replicas=4)

        rig.autoscale("owned", [external_metric("nothing")])
        rig.scale("fought", 2)
        run.expect("owned", problem="the HPA owned owns Deployment shop/owned")
        rig.set_load("owned", 75)
        run.expect("owned", times=2, wanted=8, action="none")
        run.expect("fought", times=2, problem="another writer changed the count from 4 to 2")
        run.expect("advised", action="recommended", wanted=4, replicas=2)
        run.expect("gone", problem='deployments.apps "gone" not found')
        self.assertEqual([rig.replicas(app) for app in ("owned", "asleep", "fought", "advised")],
                         [4, 0, 2, 2])

        rig.api(f"{HPAS}/owned", "DELETE")
        rig.wait_for_replicas("owned", 8)

    def test_a_spike_during_a_rollout_waits_for_its_end(self) -> None:
        rig = self.rig
        self.deploy("rolling", 2, 15)
        self.configure(service("rolling"))
        run = self.start()
        run.expect("rolling", action="kept", basis="reactive")
        rig.unready.add("rolling")
        rig.api(f"{DEPLOYMENTS}/rolling", "PATCH",
                {"spec": {"template": {"metadata": {"labels": {"version": "2"}}}}})
        run.expect("rolling", basis="holding")
        rig.set_load("rolling", 45)
        run.expect("rolling", times=6, load=45)
        self.assertEqual(rig.replicas("rolling"), 2)
        rig.unready.clear()
        rig.wait_for_replicas("rolling", 5)

    def test_the_example_hpa_follows_the_published_count_and_outlives_berth(self) -> None:
        rig = self.rig
        rig.metrics.cores = 0.1
        self.deploy("web", 2, 45)
        rig.kubectl("apply", "-f", EXAMPLES / "hpa.yaml")
        rig.api(f"{HPAS}/web", "PATCH",
                {"spec": {"behavior": {"scaleDown": {"stabilizationWindowSeconds": 0}}}})
        self.configure(service("web", "publish"))
        run = self.start()
        rig.wait_for_replicas("web", 5)
        rig.set_load("web", 25)
        rig.wait_for_replicas("web", 3)

        def hpa_misses_it() -> bool:
            return "FailedGetExternalMetric" in json.dumps(rig.api(f"{HPAS}/web")["status"])

        rig.set_load("web", "NaN")
        wait_for("the count to be withdrawn", hpa_misses_it)
        rig.set_load("web", 25)
        wait_for("the count to return", lambda: not hpa_misses_it())
        run.process.kill()
        wait_for("the count to expire", hpa_misses_it)
        self.assertEqual((query("berth_wanted_replicas"), rig.replicas("web"), run.writes("web")),
                         ([], 3, []))
        rig.metrics.cores = 1.7
        rig.wait_for_replicas("web", 4)

    def test_learns_from_history_and_keeps_its_model(self) -> None:
        self.config.write_text(f'''[prometheus]
            url = "{PROMETHEUS}"
            [scale]
            every = "250ms"
            models = "models"
            [services.daily]
            query = "sum(daily_requests)"
            capacity = 10
            step = "5m"''')
        run = self.start()
        decided = run.expect("daily", basis="predictive")[-1]
        self.assertAlmostEqual(decided["forecast"], daily_load(time.time()), delta=15)
        self.assertEqual(run.stop(), 0)
        self.assertTrue((self.folder / "models/daily.json").exists())
        again = self.start()
        again.expect("daily")
        self.assertEqual((again.rounds[0]["basis"], again.rounds[0]["problems"]), ("predictive", []))

    def test_replays_a_services_history(self) -> None:
        self.configure('[services.daily]\nquery = "sum(daily_requests)"\ncapacity = 10\nstep = "5m"')
        replay = ("replay", "--service", "daily", "--policy", "hpa", "--span", "2d", "--json")
        hours = [json.loads(self.berth(*replay, *extra)[0])["runs"][0]["replica_hours"]
                 for extra in ((), ("--capacity", "20"))]
        self.assertAlmostEqual(hours[0], 48 * 10, delta=48)
        self.assertAlmostEqual(hours[1], 48 * 5, delta=48)
        self.configure(service("unknown"))
        self.assertIn("has no load", self.berth("replay", "--service", "unknown", status=1)[1])

    def test_logs_in_every_way_that_a_kubeconfig_offers(self) -> None:
        rig = self.rig
        rig.set_load("db", 30)
        rig.deploy("db", 1, "statefulsets")
        wait_for("its load", lambda: query('requests{app="db"}'))
        self.configure(service("db").replace("deployment/", "sts/"), 'kubeconfig = "kubeconfig"')
        (self.folder / "token").write_text(ADMIN_TOKEN + "\n")
        pair = {"clientCertificateData": (rig.folder / "client.crt").read_text(),
                "clientKeyData": (rig.folder / "client.key").read_text()}

        def plugin(status: dict[str, str]) -> Any:
            version = "client.authentication.k8s.io/v1"
            issued = json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})
            return {"exec": {"apiVersion": version, "command": "printenv", "args": ["ISSUED"],
                             "interactiveMode": "Never", "env": [{"name": "ISSUED", "value": issued}]}}

        by_file = {"certificate-authority-data": None, "certificate-authority": "../server.crt"}
        for user, cluster in (
                ({"token": ADMIN_TOKEN},
                 {"tls-server-name": "api.rig", "server": API.replace("127.0.0.1", "localhost")}),
                ({"tokenFile": "token"}, by_file),
                ({"client-certificate": "../client.crt", "client-key": "../client.key"}, {}),
                ({"client-certificate-data": rig.encoded("client.crt"),
                  "client-key-data": rig.encoded("client.key")}, {}),
                (plugin({"token": ADMIN_TOKEN}), {}), (plugin(pair), {})):
            with self.subTest(list(user)):
                rig.write_kubeconfig(self.folder / "kubeconfig", user, cluster)
                found = json.loads(self.berth("run", "--once", "--json")[0])["services"][0]
                self.assertEqual((found["replicas"], found["ready"], found["wanted"]), (1, 1, 3))
        for user, cluster, cause in (
                ({"token": "wrong"}, {}, "401"), ({"token": ADMIN_TOKEN, "as": "nobody"}, {}, "403"),
                ({"token": ADMIN_TOKEN}, {"tls-server-name": "other.rig"}, "not trusted")):
            rig.write_kubeconfig(self.folder / "kubeconfig", user, cluster)
            self.assertIn(cause, self.berth("run", "--once", status=3)[1])

    def test_init_derives_a_service_that_reads_the_hpas_load(self) -> None:
        rig = self.rig
        for app in ("api", "api-v2"):
            rig.deploy(app, 3)
        cpu = {"type": "Resource",
               "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 60}}}
        rig.metrics.cores = 0.9
        rig.autoscale("api", [cpu], minReplicas=3,
                      behavior={"scaleUp": {"policies": [{"type": "Pods", "value": 9, "periodSeconds": 60}]}})
        began = time.time()
        for app in ("api", "api-v2"):
            pods = [pod["metadata"]["name"] for pod in rig.api(f"{PODS}?labelSelector=app%3D{app}")["items"]]
            # One is not ready, and burns its whole limit. The series without a container is the pod's total.
            for pod, ready, cores in zip(pods, (1, 1, 0), (0.25, 0.5, 1)):
                labels = f'namespace="shop",pod="{pod}"'

                def seconds(cores: float = cores) -> float:
                    return 1000 + cores * (time.time() - began)

                rig.exporter.series[f'kube_pod_status_ready{{{labels},condition="true"}}'] = ready.__int__
                for container in ("app", ""):
                    rig.exporter.series[f'{CPU_SECONDS}{{{labels},container="{container}"}}'] = seconds
        wait_for("rates", lambda: len(query(f"count_over_time({CPU_SECONDS}[2m]) > 5")) == 12)

        self.assertEqual(self.berth("init", "--prometheus", PROMETHEUS)[1], "")
        written = self.config.read_text()
        api = tomllib.loads(written)["services"]["api"]
        self.assertEqual((api["min_replicas"], api["max_replicas"], api["startup"], api["rise"]["replicas"]),
                         (3, 30, f"{STARTUP_SECONDS}s", 9))
        self.assertEqual((api["metrics"][0]["capacity"], api["metrics"][0]["limit"]), (0.3, 1))
        # The series are younger than the query's two minutes, which would dilute their rate.
        self.assertAlmostEqual(query(api["metrics"][0]["query"].replace("rate(", "deriv("))[0], 0.75,
                               delta=0.15)
        found = json.loads(self.berth("run", "--once", "--json")[0])["services"][0]
        self.assertEqual((found["action"], found["problems"]), ("recommended", []))
        self.assertGreater(found["load"], 0)
        self.assertIn("exists already", self.berth("init", "--prometheus", PROMETHEUS, status=2)[1])
        self.assertEqual(self.config.read_text(), written)


if __name__ == "__main__":
    unittest.main()
