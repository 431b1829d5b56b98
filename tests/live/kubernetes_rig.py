"""A real control plane and a real Prometheus on loopback.

There is no kubelet, so the rig marks pods ready. It also stands in for the exporters, for metrics-server,
and for an adapter that answers the HPA's external metrics from Prometheus.
"""
import base64
import calendar
import json
import os
import ssl
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode

from stand_in import Reply, Request, StandIn, json_reply

ROOT = Path(__file__).resolve().parents[2]
API_PORT = 16443
API = f"https://127.0.0.1:{API_PORT}"
PROMETHEUS = "http://127.0.0.1:19090"
ADMIN_TOKEN = "rig-admin-token"
STARTUP_SECONDS = 1  # How long after its creation a pod claims to have turned ready.
PODS = "/api/v1/namespaces/shop/pods"
HPAS = "/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers"
DEPLOYMENTS = "/apis/apps/v1/namespaces/shop/deployments"
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def wait_for(what: str, condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    failure = None
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except OSError as error:
            failure = error
        time.sleep(0.1)
    raise AssertionError(f"gave up waiting for {what}") from failure


def stamp(moment: float) -> str:
    return time.strftime(TIME_FORMAT, time.gmtime(moment))


def query(expression: str) -> list[float]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{PROMETHEUS}/api/v1/query?{urlencode({'query': expression})}", timeout=10) as reply:
        return [float(series["value"][1]) for series in json.load(reply)["data"]["result"]]


class Exporter(StandIn):
    def __init__(self) -> None:
        super().__init__()
        self.series: dict[str, Callable[[], object]] = {}

    def handle(self, request: Request) -> Reply:
        return Reply(
            body="".join(f"{name} {value()}\n" for name, value in dict(self.series).items()).encode())


class MetricsApis(StandIn):
    GROUPS = {"external.metrics.k8s.io": "ExternalMetricValueList", "metrics.k8s.io": "PodMetricsList"}

    def __init__(self) -> None:
        super().__init__(tls=True)
        self.pods: list[Any] = []
        self.cores = 0.0  # Of the pods that are asked about, together.

    def handle(self, request: Request) -> Reply:
        parts = request.path.split("/")[2:]
        if len(parts) < 2 or parts[0] not in self.GROUPS:
            return Reply(404)
        version = f"{parts[0]}/v1beta1"
        if len(parts) == 2:
            return json_reply({
                "kind": "APIResourceList", "apiVersion": "v1", "groupVersion": version,
                "resources": [
                    {"name": "pods", "singularName": "", "namespaced": True, "kind": "PodMetrics",
                     "verbs": ["get"]}]})
        labels = dict(pair.split("=") for pair in request.query.get("labelSelector", "").split(",") if pair)
        items = self.usage(labels) if parts[0] == "metrics.k8s.io" else self.external(parts[-1], labels)
        return json_reply({
            "kind": self.GROUPS[parts[0]], "apiVersion": version, "metadata": {}, "items": items})

    def usage(self, labels: dict[str, str]) -> list[Any]:
        pods = [pod["metadata"] for pod in self.pods if labels.items() <= pod["metadata"]["labels"].items()]
        return [
            {"metadata": {key: pod[key] for key in ("name", "namespace", "labels")}, "window": "1s",
             "timestamp": stamp(time.time()),
             "containers": [{"name": "app", "usage": {"cpu": f"{self.cores / len(pods) * 1000:.0f}m"}}]}
            for pod in pods]

    def external(self, name: str, labels: dict[str, str]) -> list[Any]:
        matchers = ",".join(f'{key}="{value}"' for key, value in labels.items())
        with suppress(OSError):
            return [
                {"metricName": name, "metricLabels": {}, "value": f"{value:g}",
                 "timestamp": stamp(time.time())}
                for value in query(f"{name}{{{matchers}}}")]
        return []


class Rig(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.programs = Path(
            subprocess.check_output([ROOT / "scripts/install-programs", "kubernetes"], text=True).strip())
        self.kubeconfig = folder / "kubeconfig"
        # Nothing that is started here may find the machine's own cluster.
        self.environment = {**os.environ, "HOME": str(folder), "KUBECONFIG": str(self.kubeconfig),
                            "no_proxy": "*", "XDG_STATE_HOME": str(folder),
                            "KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(API_PORT)}
        self.exporter = self.enter_context(Exporter())
        self.second_exporter = self.enter_context(Exporter())  # For a test to break.
        self.metrics = self.enter_context(MetricsApis())
        self.unready: set[str] = set()  # The apps whose new pods stay as they are.
        self.stopping = threading.Event()

    def spawn(self, program: str | Path, *args: str) -> "subprocess.Popen[bytes]":
        with open(self.folder / f"{Path(program).name}.log", "ab") as log:
            process = self.enter_context(
                subprocess.Popen([program, *args], cwd=self.folder, env=self.environment, stdout=log,
                                 stderr=log))
        self.callback(process.kill)
        return process

    def certify(self, name: str, subject: str, *extra: str) -> None:
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
             "-days", "2", "-subj", subject, "-keyout", f"{name}.key", "-out", f"{name}.crt", *extra],
            cwd=self.folder, check=True, capture_output=True)

    def encoded(self, name: str | Path) -> str:
        return base64.b64encode((self.folder / name).read_bytes()).decode()

    def write_kubeconfig(self, path: Path, user: Any, cluster: Any = None) -> Path:
        cluster = {"server": API, "certificate-authority-data": self.encoded("server.crt"), **(cluster or {})}
        path.write_text(
            json.dumps({
                "apiVersion": "v1", "kind": "Config", "current-context": "rig",
                "clusters": [{"name": "rig", "cluster": cluster}], "users": [{"name": "rig", "user": user}],
                "contexts": [
                    {"name": "rig", "context": {"cluster": "rig", "user": "rig", "namespace": "shop"}}]}))
        return path

    def api(self, path: str, method: str = "GET", body: object = None) -> Any:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        request = urllib.request.Request(API + path, None if body is None else json.dumps(body).encode(),
                                         {"Authorization": f"Bearer {ADMIN_TOKEN}", "Content-Type": kind},
                                         method=method)
        try:
            reply = self.opener.open(request, timeout=20)
        except HTTPError as refusal:
            with refusal:
                raise OSError(f"{method} {path}: {refusal.read()!r}") from None
        with reply:
            is_json = reply.headers.get_content_type() == "application/json"
            return json.load(reply) if is_json else reply.read()

    def kubectl(self, *args: str | Path) -> str:
        return subprocess.check_output([self.programs / "kubectl", *args], env=self.environment, text=True,
                                       timeout=60)

    def start(self, history: Iterable[tuple[str, int, float]]) -> None:
        """`history` has the names, times and values of samples that the exporter gave before now."""
        self.certify("server", "/CN=server", "-addext", "subjectAltName=IP:127.0.0.1,DNS:api.rig")
        self.certify("client", "/CN=operator/O=system:masters")
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(
                context=ssl.create_default_context(cafile=self.folder / "server.crt")))
        (self.folder / "tokens.csv").write_text(f"{ADMIN_TOKEN},admin,1,system:masters\n")
        self.write_kubeconfig(self.kubeconfig, {"token": ADMIN_TOKEN})
        store = "http://127.0.0.1:12379"
        self.spawn(self.programs / "etcd", "--data-dir=etcd", f"--listen-client-urls={store}",
                   f"--advertise-client-urls={store}", "--listen-peer-urls=http://127.0.0.1:12380")
        server = self.spawn(
            self.programs / "kube-apiserver", f"--etcd-servers={store}", "--bind-address=127.0.0.1",
            f"--secure-port={API_PORT}", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/24", "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key", "--client-ca-file=client.crt",
            "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
            "--service-account-issuer=https://localhost", "--service-account-key-file=server.crt",
            "--service-account-signing-key-file=server.key")
        self.prepare_prometheus(history)
        self.start_prometheus()
        wait_for("the API server", lambda: server.poll() is not None or self.api("/readyz"), 120)
        assert server.poll() is None, (self.folder / "kube-apiserver.log").read_text()[-2000:]
        self.api("/api/v1/namespaces", "POST", {"metadata": {"name": "shop"}})
        self.offer_metrics()
        self.spawn(
            self.programs / "kube-controller-manager", f"--kubeconfig={self.kubeconfig}", "--secure-port=0",
            "--controllers=deployment,replicaset,statefulset,horizontalpodautoscaling,serviceaccount",
            "--leader-elect=false", "--kube-api-qps=200", "--horizontal-pod-autoscaler-sync-period=500ms",
            "--horizontal-pod-autoscaler-downscale-stabilization=2s",
            "--horizontal-pod-autoscaler-cpu-initialization-period=0s")
        wait_for("the controllers", lambda: self.api("/api/v1/namespaces/shop/serviceaccounts/default"))
        kubelet = threading.Thread(target=self.ready_pods)
        kubelet.start()
        self.callback(kubelet.join)
        self.callback(self.stopping.set)

    def offer_metrics(self) -> None:
        self.api("/api/v1/namespaces/shop/services", "POST", {
            "metadata": {"name": "metrics"}, "spec": {"type": "ExternalName", "externalName": "localhost"}})
        services = "/apis/apiregistration.k8s.io/v1/apiservices"
        for group in MetricsApis.GROUPS:
            self.api(services, "POST", {
                "metadata": {"name": f"v1beta1.{group}"},
                "spec": {"group": group, "version": "v1beta1", "groupPriorityMinimum": 100,
                         "versionPriority": 100, "insecureSkipTLSVerify": True,
                         "service": {"namespace": "shop", "name": "metrics", "port": self.metrics.port}}})
            wait_for(group, lambda: self.api(f"/apis/{group}/v1beta1"))

    def prepare_prometheus(self, history: Iterable[tuple[str, int, float]]) -> None:
        target = f"127.0.0.1:{self.exporter.port}"
        lines = (f'{name}{{job="rig",instance="{target}"}} {value} {moment}\n'
                 for name, moment, value in history)
        (self.folder / "history.txt").write_text("".join(lines) + "# EOF\n")
        subprocess.run(
            ["promtool", "tsdb", "create-blocks-from", "openmetrics", "--quiet", "--max-block-duration=1000h",
             "history.txt", "data"],
            cwd=self.folder, check=True)
        targets = [target, f"127.0.0.1:{self.second_exporter.port}", "127.0.0.1:8471"]
        (self.folder / "prometheus.yml").write_text(
            json.dumps({
                "global": {"scrape_interval": "500ms"},
                "scrape_configs": [{"job_name": "rig", "static_configs": [{"targets": targets}]}]}))

    def start_prometheus(self) -> None:
        self.prometheus = self.spawn("prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
                                     f"--web.listen-address={PROMETHEUS.removeprefix('http://')}")

    def ready_pods(self) -> None:
        while not self.stopping.wait(0.25):
            # A pod may be deleted between the list and the patch.
            with suppress(OSError):
                self.metrics.pods = self.api(PODS)["items"]
                for pod in self.metrics.pods:
                    about = pod["metadata"]
                    if pod["status"]["phase"] == "Pending" and about["labels"]["app"] not in self.unready:
                        created = calendar.timegm(time.strptime(about["creationTimestamp"], TIME_FORMAT))
                        ready = {"type": "Ready", "status": "True",
                                 "lastTransitionTime": stamp(created + STARTUP_SECONDS)}
                        self.api(f"{PODS}/{about['name']}/status", "PATCH", {
                            "status": {"phase": "Running", "startTime": about["creationTimestamp"],
                                       "conditions": [ready]}})

    def set_load(self, app: str, value: object) -> None:
        """Returns at once. The value may be followed by its time in milliseconds."""
        self.exporter.series[f'requests{{app="{app}"}}'] = lambda: value

    def deploy(self, app: str, replicas: int, kind: str = "deployments") -> None:
        resources = {"requests": {"cpu": "500m", "memory": "256Mi"}, "limits": {"cpu": "1"}}
        self.api(f"/apis/apps/v1/namespaces/shop/{kind}", "POST", {
            "metadata": {"name": app},
            "spec": {
                "replicas": replicas, "selector": {"matchLabels": {"app": app}},
                "template": {
                    "metadata": {"labels": {"app": app}},
                    "spec": {"containers": [{"name": "app", "image": "none", "resources": resources}]}}}})
        self.wait_for_replicas(app, replicas, kind)

    def replicas(self, app: str) -> int:
        return int(self.api(f"{DEPLOYMENTS}/{app}")["spec"]["replicas"])

    def scale(self, app: str, replicas: int) -> None:
        self.api(f"{DEPLOYMENTS}/{app}/scale", "PATCH", {"spec": {"replicas": replicas}})

    def wait_for_replicas(self, app: str, replicas: int, kind: str = "deployments") -> None:
        def settled() -> bool:
            found = self.api(f"/apis/apps/v1/namespaces/shop/{kind}/{app}")
            counts = [found["status"].get(key, 0) for key in ("replicas", "readyReplicas")]
            return [found["spec"]["replicas"], *counts] == [replicas] * 3

        wait_for(f"{replicas} ready replicas of {app}", settled)

    def autoscale(self, app: str, metrics: list[Any], **spec: object) -> None:
        self.api(HPAS, "POST", {
            "metadata": {"name": app},
            "spec": {"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": app},
                     "maxReplicas": 30, "metrics": metrics, **spec}})
