"""The inputs that limits.py tries. Each is made only when its case runs."""
import gzip
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

KIB, MIB = 1 << 10, 1 << 20
YEAR_S = 365 * 86400
Files = Mapping[str, str | bytes]


@dataclass(frozen=True)
class Case:
    name: str
    command: str
    # What the refusal must say, as a regular expression. None if the input must be taken.
    refusal: str | None
    # In text, HERE stands for their folder, and PORT for that of a server which answers with `reply.gz`.
    files: Callable[[], Files] = dict
    slow: bool = False


def bomb(head: str, unit: str, count: int, tail: str = "") -> bytes:
    """Gzip of `count` units between a head and a tail. One compressed block is repeated."""
    per_block = max(1, MIB // len(unit))
    blocks, rest = divmod(count, per_block)
    return (gzip.compress(head.encode()) + gzip.compress((unit * per_block).encode()) * blocks
            + gzip.compress((unit * rest + tail).encode()))


def numbered(pattern: str, count: int) -> str:
    return "".join(pattern.replace("#", str(number)) for number in range(count))


HOSTS = "id,cpus,memory_gib\n"
VMS = "id,start,end,cpus,memory_gib\n"
ENDLESS = 60_000_000


def trace(name: str, refusal: str | None, files: Callable[[], Files], policy: str = "best-fit",
          slow: bool = False) -> Case:
    """A replay of one host and one VM, with these files added or in their place."""
    def all_files() -> Files:
        given = files()
        usual = {"hosts.csv": HOSTS + "a,8,32\n", "vms.csv": VMS + "v,0,600,1,1\n"}
        return {**{file: text for file, text in usual.items() if file + ".gz" not in given}, **given}
    return Case(f"Trace: {name}", f"simulate . --threads 1 --policy {policy}", refusal, all_files, slow)


def endless_rows(file: str, header: str, row: str) -> Case:
    return trace(f"one row of `{header}`, endlessly", "limit|duplicate|overlap",
                 lambda: {file + ".gz": bomb(header + "\n", row + "\n", ENDLESS)}, slow=True)


def with_hosts(count: int) -> Files:
    return {"hosts.csv": HOSTS + numbered("h#,8,32\n", count)}


def with_features(count: int) -> Files:
    return {"vms.csv": VMS.strip() + numbered(",f#", count) + "\nv,0,600,1,1\n"}


def with_tags(count: int) -> Files:
    return {"hosts.csv": "id,cpus,memory_gib,tags\na,8,32," + numbered("t# ", count)}


def spanning(years: int, usage: bool = False) -> Files:
    end = years * YEAR_S
    files = {"hosts.csv": "id,cpus,memory_gib,watts\na,8,32,100 300\nb,8,32,100 300\n",
             "vms.csv": VMS + f"v,0,{end},1,1\n"}
    if usage:
        files["cpu.csv"] = f"time,v\n0,50\n{end - 1},60\n{end},70\n"
    return files


def trace_cases() -> Iterator[Case]:
    yield trace("one endless line", "16 MiB", lambda: {"vms.csv.gz": bomb(VMS, "x", 1 << 30)})
    yield trace("a row just under 16 MiB", None,
                lambda: {"vms.csv.gz": bomb(VMS + "v,0,9,1,1", " ", 15 * MIB)})
    yield trace("an endless quoted cell", "16 MiB", lambda: {"vms.csv.gz": bomb(VMS + '"', "x\n", ENDLESS)})
    yield trace("endless empty lines", "50000000 lines", lambda: {"vms.csv.gz": bomb(VMS, "\n", ENDLESS)})
    yield trace("16 GiB of spaces", "16 GiB", lambda: {"vms.csv.gz": bomb(VMS, " " * 1023 + "\n", 17 * MIB)},
                slow=True)
    yield trace("a header of 15 million columns", "500000 columns",
                lambda: {"vms.csv.gz": bomb("", ",", 15_000_000)})
    yield trace("100 lines above the header", None, lambda: {"vms.csv": "x\n" * 100 + VMS + "v,0,9,1,1\n"})
    yield trace("101 lines above the header", "100", lambda: {"vms.csv": "x\n" * 101 + VMS + "v,0,9,1,1\n"})
    yield trace("one VM, endlessly", "duplicate",
                lambda: {"vms.csv.gz": bomb(VMS, "v,0,9,1,1\n", ENDLESS)})
    yield endless_rows("cpu.csv", "time,v", "0,1")
    yield endless_rows("cpu.csv", "time,vm,cpu", "0,v,1")
    yield endless_rows("failures.csv", "host,start,end", "a,1,2")
    yield endless_rows("placements.csv", "vm,start,end,host", "v,0,9,a")
    yield trace("1,000,001 hosts", "1000000 hosts", lambda: with_hosts(1_000_001))
    yield trace("1,000,000 hosts", None, lambda: with_hosts(1_000_000), slow=True)
    yield trace("256 features", None, lambda: with_features(256))
    yield trace("257 features", "256", lambda: with_features(257))
    yield trace("10,000 tags", None, lambda: with_tags(10_000))
    yield trace("10,001 tags", "10000", lambda: with_tags(10_001))
    yield trace("101 caveats", "100 lines", lambda: {"caveats.txt": "x\n" * 101})
    yield trace("long usage of 900 million cells", "500000000", lambda: {
        "vms.csv": VMS + numbered("v#,0,,1,1\n", 30_000),
        "cpu.csv": "time,vm,cpu\n" + numbered("#000,v#,1\n", 30_000)})
    yield trace("wide usage of 900 million cells", "500000000", lambda: {
        "vms.csv": VMS + numbered("v#,0,,1,1\n", 30_000),
        "cpu.csv": "time" + numbered(",v#", 30_000) + "\n" + numbered("#000\n", 30_000)}, slow=True)
    yield trace("100,001 cpus", "100000", lambda: {"hosts.csv": HOSTS + "a,100001,32\n"})
    yield trace("every size at its limit, all policies", None, lambda: {
        "hosts.csv": "id,cpus,memory_gib,cpu_overcommit,memory_overcommit,watts\n"
                     + numbered("h#,100000,1000000,1000,1000,1000000 1000000\n", 3),
        "vms.csv": VMS + numbered("v#,#,9000,100000,1000000\n", 50)}, "all")
    yield trace("one VM over 300 years", "limit is 10", lambda: spanning(300))
    yield trace("one VM over 10 years", None, lambda: spanning(10))
    yield trace("one VM over a year, all policies", None, lambda: spanning(1), "all", slow=True)
    yield trace("three rows of usage over 10 years, all policies", None, lambda: spanning(10, True), "all")


HOST = '{"id": "a", "cpus": 8, "memory_gib": 32}'
CLUSTER = '{"hosts": [' + HOST + '], "vms": []}'


def snapshot(name: str, refusal: str | None, text: Callable[[], str | bytes], slow: bool = False) -> Case:
    return Case(f"Snapshot: {name}", "place cluster.json --cpus 1 --memory 1", refusal,
                lambda: {"cluster.json": text()}, slow)


def cluster_of(hosts: int, vms: int) -> str:
    return json.dumps({
        "hosts": [{"id": host, "cpus": 64, "memory_gib": 256} for host in range(hosts)],
        "vms": [{"id": vm, "host": vm % hosts, "cpus": 1, "memory_gib": 1} for vm in range(vms)]})


def snapshot_cases() -> Iterator[Case]:
    yield snapshot("1 GiB of spaces", "256 MiB", lambda: bomb("", " ", 1 << 30))
    yield snapshot("255 MiB of spaces", None, lambda: bomb(CLUSTER, " ", 255 * MIB))
    yield snapshot("one text of 255 MiB", "4096",
                   lambda: bomb('{"cluster": "', "x", 255 * MIB, '",' + CLUSTER[1:]), slow=True)
    yield snapshot("endless values", "20000000 values", lambda: bomb("[", "0,", ENDLESS))
    yield snapshot("100,001 keys", "100000 different keys", lambda: "{" + numbered('"k#": 0,', 100_001))
    yield snapshot("a million levels", "32 levels", lambda: "[" * 1_000_000)
    yield snapshot("an id of 4,096 bytes", None, lambda: CLUSTER.replace('"a"', json.dumps("a" * 4096)))
    yield snapshot("an id of 4,097 bytes", "4096", lambda: CLUSTER.replace('"a"', json.dumps("a" * 4097)))
    yield snapshot("100,001 hosts", "100000", lambda: cluster_of(100_001, 0))
    yield snapshot("1,000,001 VMs", "1000000", lambda: bomb(CLUSTER[:-2], "{},", 1_000_000, "{}]}"))
    yield snapshot("100,000 hosts and a million VMs", None, lambda: cluster_of(100_000, 1_000_000), slow=True)
    yield snapshot("1,000,001 rules", "1000000",
                   lambda: bomb(CLUSTER[:-1] + ', "rules": [', "{},", 1_000_000, "{}]}"))
    yield snapshot("1,025 NUMA cells", "1024", lambda: CLUSTER.replace(
        "32}", '32, "numa_cells": ' + json.dumps([{"cpus": 0.001, "memory_gib": 0.001}] * 1025) + "}"))


def series(name: str, refusal: str | None, text: Callable[[], str | bytes], slow: bool = False) -> Case:
    return Case(f"Series: {name}", "forecast series.csv", refusal, lambda: {"series.csv": text()}, slow)


def series_cases() -> Iterator[Case]:
    def sparse(last: int) -> str:
        return f"time,load\n0,1\n1,2\n2,1\n3,2\n{last},1\n"
    yield series("257 metrics", "256", lambda: "time" + numbered(",m#", 257) + "\n0" + ",1" * 257)
    yield series("five rows over 300 years", "limit is 10", lambda: sparse(300 * YEAR_S))
    yield series("five rows over 60 million steps", "50000000", lambda: sparse(60_000_000))
    yield series("five rows over 49 million steps", None, lambda: sparse(49_000_000), slow=True)
    yield series("endless rows", "limit|duplicate", lambda: bomb("time,load\n", "0,1\n", ENDLESS), slow=True)


PROXMOX = """cluster = "lab"
[proxmox]
url = "https://127.0.0.1:PORT"
token_id = "berth@pve!plan"
token_file = "secret"
"""
OPENSTACK = 'cluster = "lab"\nopenstack = {cloud = "lab", clouds_file = "clouds.yaml"}'
LIBVIRT = 'cluster = "lab"\nlibvirt.hosts = [{id = "a", uri = "test://HERE/node.xml"}]'
SERVICES = """prometheus.url = "http://127.0.0.1:PORT"
kubernetes.kubeconfig = "kubeconfig"
services.web = {namespace = "shop", workload = "Deployment/web", query = "up", capacity = 1, max_replicas = 9}
"""
KUBECONFIG = """current-context: lab
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
clusters: [{name: lab, cluster: {server: "https://127.0.0.1:PORT"}}]
users:
- name: lab
  user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: "yes", interactiveMode: Never}}
"""


def configured(name: str, refusal: str | None, files: Callable[[], Files], command: str = "snapshot") -> Case:
    usual: Files = {"berth.toml": PROXMOX, "secret": "made-up", "reply.gz": gzip.compress(b"{}")}
    return Case(name, command + " --config berth.toml", refusal, lambda: {**usual, **files()})


def configuration_cases() -> Iterator[Case]:
    def toml(name: str, refusal: str | None, more: Callable[[], str]) -> Case:
        return configured(f"TOML: {name}", refusal, lambda: {"berth.toml": PROXMOX + more()}, "serve --check")

    def yaml(name: str, refusal: str, text: Callable[[], str]) -> Case:
        return configured(f"YAML: {name}", refusal, lambda: {"berth.toml": OPENSTACK, "clouds.yaml": text()})

    def kubernetes(name: str, refusal: str, text: Callable[[], str]) -> Case:
        return configured(name, refusal, lambda: {"berth.toml": SERVICES, "kubeconfig": text()},
                          "scale run --once")

    def reply(name: str, refusal: str, body: Callable[[], bytes]) -> Case:
        return configured(f"Reply: {name}", refusal,
                          lambda: {"berth.toml": SERVICES, "reply.gz": gzip.compress(body(), 1)},
                          "scale replay --service web")

    yield toml("5 MiB", "4 MiB", lambda: "\n" * 5 * MIB)
    yield toml("100,000 tables", None, lambda: numbered('[vms.vm#]\nautomation = "never"\n', 100_000))
    yield toml("a million levels of arrays", "nest", lambda: "x = " + "[" * 1_000_000)
    yield toml("33 levels of tables", "32 levels", lambda: "[" + "a." * 32 + "a]")
    yield toml("a key of a million dots", "256 dots", lambda: "a." * 1_000_000 + "a = 1")
    yield toml("125 lines that each nest 250 levels", "nest",
               lambda: "x = " + ("[\n{" + "a." * 250 + "a = ") * 125 + "1" + "}]" * 125)
    yield configured("A secret of 17 KiB", "16 KiB|16384", lambda: {"secret": "x" * 17 * KIB})
    yield yaml("2 MiB", "1 MiB", lambda: "\n" * 2 * MIB)
    yield yaml("a million levels of lists", "32 levels", lambda: "[" * 1_000_000)
    yield yaml("1,001 aliases", "1000 aliases", lambda: "a: &a 1\nb: [" + "*a," * 1001 + "]")
    yield yaml("a section that merges itself", "100 sections", lambda: "clouds: {lab: &a {<<: *a}}")
    yield kubernetes("YAML: a kubeconfig of 9 MiB", "8 MiB", lambda: "\n" * 9 * MIB)
    yield kubernetes("YAML: a kubeconfig of 8 million levels", "32 levels", lambda: "[" * 8_000_000)
    yield configured("XML: 100,000 levels from libvirt's test driver", "depth",
                     lambda: {"berth.toml": LIBVIRT, "node.xml": "<node>" * 100_000})
    yield kubernetes("A command that prints without end", "16 MiB", lambda: KUBECONFIG)
    yield reply("300 MiB of spaces", "256 MiB", lambda: b" " * 300 * MIB)
    yield reply("a million levels", "32 levels", lambda: b"[" * 1_000_000)


def flag_cases() -> Iterator[Case]:
    most = 2**63 - 1

    def small_inputs() -> Files:
        return {"cluster.json": cluster_of(3, 6), "series.csv": "time,load\n" + numbered("#00,1#\n", 30),
                "hosts.csv": HOSTS + "a,8,32\n", "vms.csv": VMS + "v,0,600,1,1\n",
                "huawei.csv": "vmid,cpu,memory,time,type\n1,2,4,0,0\n"}

    for command, refusal in [
            (f"generate out --hosts {most}", "100000"),
            (f"generate out --days {most}", "3650"),
            ("generate out --hosts 100000 --days 3650", "limit|most"),
            (f"import huawei huawei.csv out --hosts {most}", "1000000"),
            (f"serve --demo --listen 127.0.0.1:0 --hosts {most}", "10000"),
            ("serve --demo --listen 127.0.0.1:0 --warm-up 3000y", "limit|most|from"),
            (f"simulate . --threads {most}", r"\d"),
            (f"simulate . --policy berth --spare-hosts {most}", r"\d"),
            ("simulate . --policy dvla --class-edges " + numbered("1#h,", 1000)[:-1], "to 9"),
            (f"tune . --effort {most}", r"\d"),
            (f"tune . --rounds {most}", r"\d"),
            (f"plan cluster.json --max-moves {most}", None),
            (f"capacity cluster.json --spare-hosts {most}", None),
            ("capacity cluster.json --cpus 0.001 --memory 1MiB", None),
            (f"place cluster.json --cpus 1 --memory 1 --top {most}", None),
            (f"place cluster.json --cpus 1 --memory 1 --numa-cells {most}", "1024"),
            ("forecast series.csv --horizon 3000y", "2016"),
            ("forecast series.csv --backtest 3000y", None),
            ("scale replay series.csv --capacity 1 --startup 3000y", "360 steps"),
            ("scale replay series.csv --capacity 1 --history 3000y", "10y"),
            (f"upgrade replay --weeks {most}", "52")]:
        yield Case(f"`{command[:72]}`".replace(str(most), "2⁶³−1"), command, refusal, small_inputs)


def cases() -> list[Case]:
    return [*trace_cases(), *snapshot_cases(), *series_cases(), *configuration_cases(), *flag_cases()]
