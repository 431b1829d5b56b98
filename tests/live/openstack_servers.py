"""The processes of the OpenStack rig. Usage: openstack_servers.py keystone|nova FOLDER"""
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

KEYSTONE_PORT = 15000
NOVA_PORT = 18774
PLACEMENT_PORT = 18778
COMPUTES = ["node1", "node2", "node3", "node4"]
# Under this path, Keystone gives tokens that expire during a migration.
BRIEF_PATH = "/brief"
BRIEF_SECONDS = 8


def serve_keystone() -> None:
    del sys.argv[1:]  # Keystone would take them for its own.
    application = import_module("keystone.server.wsgi").initialize_public_application()
    settings = import_module("keystone.conf").CONF

    def with_brief_tokens(environ: dict[str, Any], start_response: Callable[..., Any]) -> Any:
        brief = environ["PATH_INFO"].startswith(BRIEF_PATH)
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(BRIEF_PATH)
        settings.set_override("expiration", BRIEF_SECONDS if brief else 3600, group="token")
        return application(environ, start_response)

    server = import_module("wsgiref.simple_server").make_server("127.0.0.1", KEYSTONE_PORT, with_brief_tokens)
    server.serve_forever()


def create_cells(folder: Path) -> None:
    """What nova-manage does, without loading Nova anew for each step."""
    migration = import_module("nova.db.migration")
    migration.db_sync(database="api")
    migration.db_sync(database="main")
    (folder / "cell0.db").write_bytes((folder / "cell1.db").read_bytes())
    mapping = import_module("nova.objects").CellMapping
    context = import_module("nova.context").get_admin_context()
    for name, uuid in ("cell0", mapping.CELL0_UUID), ("cell1", "11111111-1111-4111-8111-111111111111"):
        mapping(context, uuid=uuid, name=name, transport_url="fake:/",
                database_connection=f"sqlite:///{folder}/{name}.db").create()


def adjust_fake_driver() -> None:
    """A migration takes as long as the server's metadata says in `copy_seconds`, unless it is aborted."""
    aborted: set[str] = set()

    def migrate(_: object, context: object, server: Any, target: str, finish: Callable[..., None],
                roll_back: Callable[..., None], block_migration: bool, data: object) -> None:
        end = time.monotonic() + float(server.metadata.get("copy_seconds", 2))
        while time.monotonic() < end and server.uuid not in aborted:
            time.sleep(0.1)
        if server.uuid in aborted:
            roll_back(context, server, target, data, migration_status="cancelled")
        else:
            finish(context, server, target, block_migration, data)
        aborted.discard(server.uuid)

    fake = import_module("nova.virt.fake")
    fake.FakeDriver.vcpus, fake.FakeDriver.memory_mb, fake.FakeDriver.local_gb = 16, 32768, 100
    fake.FakeLiveMigrateDriver.live_migration = migrate
    fake.FakeLiveMigrateDriver.live_migration_abort = lambda _, server: aborted.add(server.uuid)


def serve_nova(folder: Path) -> None:
    """All of Nova shares one process, so that it needs no message broker."""
    import_module("nova.monkey_patch")
    config = import_module("nova.config")
    config.parse_args(["nova", "--config-file", str(folder / "nova.conf")])
    import_module("oslo_log.log").setup(config.CONF, "nova")
    import_module("nova.objects").register_all()
    create_cells(folder)
    adjust_fake_driver()

    sys.stdin.readline()  # The rig's word that Keystone and Placement are ready.
    service = import_module("nova.service")
    for topic in "conductor", "scheduler":
        service.Service.create(binary=f"nova-{topic}", topic=topic).start()
    for host in COMPUTES:
        service.Service.create(binary="nova-compute", topic="compute", host=host).start()
    context = import_module("nova.context").get_admin_context()
    import_module("nova.objects.host_mapping").discover_hosts(context)
    api = service.WSGIService("osapi_compute")
    api.start()
    api.wait()


if __name__ == "__main__":
    if sys.argv[1] == "keystone":
        serve_keystone()
    else:
        serve_nova(Path(sys.argv[2]))
