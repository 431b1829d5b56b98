"""The Helm chart against a real kube-apiserver, and the dashboard and alerts against a real Prometheus."""
import json
import os
import re
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from kubernetes_rig import ROOT, Rig, query, wait_for
from served import DEMO, Served
from stand_in import run_berth

CHART = ROOT / "packaging/helm/berth"
MONITORING = ROOT / "packaging/monitoring"
VALUES = Path(__file__).with_name("chart_values.yaml")
HELM = subprocess.check_output([ROOT / "scripts/install-programs", "helm"], text=True).strip() + "/helm"
PROXMOX = {"url": "https://127.0.0.1:8006", "token_id": "berth@pve!plan",
           "token_file": "/run/berth/secrets/pve/token"}


class PackagingTest(unittest.TestCase):
    rig: Rig

    @classmethod
    def setUpClass(cls) -> None:
        cls.rig = rig = cls.enterClassContext(Rig(Path(cls.enterClassContext(tempfile.TemporaryDirectory()))))
        cls.enterClassContext(Served(*DEMO, "--listen", "127.0.0.1:8471"))
        rig.set_load("cart", 55)
        rig.start([("past", 1, 0)])
        rig.api("/api/v1/namespaces", "POST", {
            "metadata": {"name": "ops", "labels": {"pod-security.kubernetes.io/warn": "restricted"}}})

    def helm(self, *args: str | Path, status: int = 0, **values: object) -> str:
        result = subprocess.run([HELM, *args, CHART, "--namespace=ops", "-f", VALUES, "-f", "-"], text=True,
                                input=json.dumps(values), capture_output=True, env=self.rig.environment)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        if status == 0:
            self.assertEqual(result.stderr, "")  # Where the API server's warnings go.
        return result.stdout + result.stderr

    def mount(self, release: str) -> Path:
        """Lays the installed pod's volumes out under a folder, as a kubelet would, and gives berth.toml."""
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        pod = self.rig.api(f"/apis/apps/v1/namespaces/ops/deployments/{release}")["spec"]["template"]["spec"]
        secrets = {"certificate": {f"tls.{end}": (self.rig.folder / f"server.{end}").read_text()
                                   for end in ("crt", "key")},
                   "pve": {"token": "secret"}, "postgres": {"url": "postgresql://berth@127.0.0.1/berth"}}
        volumes = {volume["name"]: volume for volume in pod["volumes"]}
        for mount in pod["containers"][0]["volumeMounts"]:
            volume, folder = volumes[mount["name"]], root / mount["mountPath"][1:]
            folder.mkdir(parents=True)
            files = secrets[volume["secret"]["secretName"]] if "secret" in volume else {}
            if "configMap" in volume:
                name = volume["configMap"]["name"]
                files = self.rig.api(f"/api/v1/namespaces/ops/configmaps/{name}")["data"]
            for name, text in files.items():
                (folder / name).write_text(re.sub("(?=/(run|var/lib)/berth/)", str(root), text))
        return root / str(pod["containers"][0]["args"][-1])[1:]

    def rights(self, release: str, namespace: str) -> set[tuple[str, ...]]:
        """What the API server lets the release do, beyond what any account may."""
        def of(account: str) -> set[tuple[str, ...]]:
            (self.rig.folder / "review.json").write_text(json.dumps({
                "apiVersion": "authorization.k8s.io/v1", "kind": "SelfSubjectRulesReview",
                "spec": {"namespace": namespace}}))
            review: Any = json.loads(self.rig.kubectl(
                "create", "--raw=/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", "-f",
                self.rig.folder / "review.json", f"--as=system:serviceaccount:ops:{account}"))
            return {(verb, *rule["apiGroups"], resource, *rule.get("resourceNames", []))
                    for rule in review["status"]["resourceRules"]
                    for verb in rule["verbs"] for resource in rule["resources"]}
        return of(release) - of("nobody")

    def assert_rights(self, release: str, namespace: str, expected: set[tuple[str, ...]]) -> None:
        """The API server learns of new roles a moment after it has stored them."""
        wait_for(f"the rights {expected}", lambda: self.rights(release, namespace) >= expected)
        self.assertEqual(self.rights(release, namespace), expected)

    def test_berth_scales_with_the_charts_configuration_and_rights(self) -> None:
        rig = self.rig
        for app in ("cart", "feed"):
            rig.deploy(app, 2)
        self.helm("install", "berth")
        self.assert_rights("berth", "shop", {
            *(("get", "apps", resource, app) for app in ("cart", "feed")
              for resource in ("deployments", "deployments/scale")),
            ("patch", "apps", "deployments/scale", "cart"),
            ("list", "autoscaling", "horizontalpodautoscalers")})
        self.assertEqual(self.rights("berth", "ops"), set())

        config = self.mount("berth")
        (config.parent / "ca.crt").write_bytes((rig.folder / "server.crt").read_bytes())
        (config.parent / "token").write_text(rig.kubectl("create", "token", "berth", "--namespace=ops"))
        config.write_text(config.read_text() + '\n[kubernetes]\nservice_account = "."\n')
        wait_for("the load", lambda: query("requests"))
        with Served("--config", config, env=rig.environment, wait_until_ready=False,
                    tls=ssl.create_default_context(cafile=rig.folder / "server.crt")) as service:
            service.url = service.url.replace("berth.example", "127.0.0.1")
            rig.wait_for_replicas("cart", 6)
            wait_for("the published count", lambda: re.search(r'berth_wanted_replicas\{.*"feed".*} 6',
                                                              service.send("GET", "/metrics").body))
            self.assertEqual(service.send("GET", "/healthz", headers={"Host": "berth.ops.svc"}).status, 200)

    def test_replicas_share_postgresql_and_get_no_right_to_write_unasked(self) -> None:
        services = {app: {"mode": mode, "workload": f"Rollout/{app}", "api_version": "argoproj.io/v1alpha1"}
                    for app, mode in (("cart", "recommend"), ("feed", "publish"))}
        self.helm("install", "many", replicas=3, database={"secret": "postgres"},
                  tls={"secret": "", "behindProxy": True}, customResources={"Rollout": "rollouts"},
                  clusters={"east": {"proxmox": PROXMOX}, "west": {"proxmox": PROXMOX}},
                  config={"services": services})
        self.assert_rights("many-berth", "shop", {
            ("get", "argoproj.io", resource, app)
            for app in services for resource in ("rollouts", "rollouts/scale")})
        result = run_berth("serve", "--check", "--config", self.mount("many-berth"), env=self.rig.environment)
        self.assertIn("is sound: 2 clusters, and services", result.stdout, result.stderr)

    def test_the_chart_refuses_what_would_be_unsafe_or_is_misspelt(self) -> None:
        self.helm("lint", "--strict")
        self.assertIn("need PostgreSQL", self.helm("template", status=1, replicas=2))
        self.assertIn("in the clear", self.helm("template", status=1, tls={"secret": ""}))
        self.assertIn("replicaCount", self.helm("template", status=1, replicaCount=2))
        self.assertIn("customResources",
                      self.helm("template", status=1, config={"services": {"cart": {"workload": "Job/a"}}}))

    def test_the_chart_has_the_programs_version(self) -> None:
        self.assertIn(f'image: "berth:{run_berth("--version").stdout.split()[1]}"', self.helm("template"))

    def test_the_demo_has_data_for_every_panel_and_every_alert(self) -> None:
        subprocess.run(["promtool", "test", "rules", MONITORING / "alerts_test.yaml"], check=True,
                       stdout=subprocess.DEVNULL)
        panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
        queries = [target["expr"] for panel in panels for target in panel["targets"]]
        selectors = [selector for rule in re.findall(r"expr: (.*)", (MONITORING / "alerts.yaml").read_text())
                     for selector in re.findall(r"berth_\w+(?:{.*?})?", re.sub(r"by \(.*?\)", "", rule))]
        self.assertTrue(queries and selectors)
        for expression in queries + selectors:
            filled = expression.replace("$cluster", ".*").replace("$__rate_interval", "1m")
            wait_for(filled, lambda: query(filled))


if __name__ == "__main__":
    os.environ["BERTH"] = os.environ["BERTH_BUILD"] + "/berth"
    unittest.main()
