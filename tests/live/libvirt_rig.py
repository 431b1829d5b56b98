"""Real libvirt daemons on one machine, and guests that check their own memory.

Each daemon has its own mounts and host name, and is reached through a socket in the rig's folder.
Guests are emulated, so it needs no KVM. It needs root, and a network namespace of its own.
"""
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_S = 90
QEMU_SETTINGS = """
user = "root"
group = "root"
security_driver = "none"
dynamic_ownership = 0
remember_owner = 0
namespaces = []
cgroup_controllers = []
stdio_handler = "file"
"""


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting until {what}")
        time.sleep(0.1)


def run(*words: str | Path) -> str:
    result = subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE_S, check=False)
    if result.returncode != 0:
        raise AssertionError(f"{words} failed: {result.stderr}")
    return result.stdout.strip()


def command_line(pid: int) -> str:
    """Empty once the process has ended."""
    try:
        return Path(f"/proc/{pid}/cmdline").read_text()
    except OSError:
        return ""


class Host:
    def __init__(self, rig_folder: Path, number: int) -> None:
        self.name = f"kvm{number}"
        self.folder = rig_folder / self.name
        self.address = f"127.0.1.{number}"
        self.uri = f"qemu+unix:///system?socket={self.folder}/run/libvirt/libvirt-sock"
        self.daemon: subprocess.Popen[bytes] | None = None
        for part in ("etc/libvirt", "run", "var/lib", "var/log", "var/cache", "dev", "drivers"):
            (self.folder / part).mkdir(parents=True)
        etc = self.folder / "etc"
        (etc / "libvirt/libvirtd.conf").write_text(
            f'host_uuid = "be570000-0000-4000-8000-{number:012}"\n'
            'auth_unix_rw = "none"\nauth_unix_ro = "none"\n')
        (etc / "libvirt/qemu.conf").write_text(f'{QEMU_SETTINGS}migration_address = "{self.address}"\n')
        # The daemon looks its built-in user up before it reads which one to use.
        (etc / "passwd").write_text("root:x:0:0::/root:/bin/sh\nlibvirt-qemu:x:64055:64055::/:/bin/false\n")
        (etc / "group").write_text("root:x:0:\nlibvirt-qemu:x:64055:\n")
        (etc / "hosts").write_text(f"127.0.0.1 localhost\n{self.address} {self.name}\n")
        for driver in ("qemu", "secret", "storage"):
            library = next(Path("/usr/lib").glob(f"*/libvirt/connection-driver/libvirt_driver_{driver}.so"))
            (self.folder / "drivers" / library.name).symlink_to(library)

    def launch(self) -> None:
        # Hiding /dev/kvm and the second emulator shortens the daemon's probing.
        script = f"""
            cd {shlex.quote(str(self.folder))}
            hostname {self.name}
            for path in etc/libvirt etc/passwd etc/group etc/hosts var/lib var/log var/cache run; do
              mount --no-mtab --bind $path /$path
            done
            mount --no-mtab --bind /dev/null /usr/bin/qemu-system-i386
            mount --no-mtab -t tmpfs none dev
            cp -a /dev/null /dev/zero /dev/random /dev/urandom /dev/fd dev
            mount --no-mtab --move dev /dev
            LIBVIRT_DRIVER_DIR=$PWD/drivers exec /usr/sbin/libvirtd"""
        with (self.folder / "daemon.log").open("ab") as log:
            self.daemon = subprocess.Popen(["unshare", "--mount", "--uts", "sh", "-ec", script],
                                           stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def await_daemon(self) -> None:
        def answers() -> bool:
            if self.daemon is None or self.daemon.poll() is not None:
                raise AssertionError((self.folder / "daemon.log").read_text())
            return subprocess.run(["virsh", "-c", self.uri, "version"], capture_output=True,
                                  timeout=PATIENCE_S, check=False).returncode == 0
        wait_until(answers, f"{self.name} answers")

    def start(self) -> None:
        if self.daemon is None:
            self.launch()
        self.await_daemon()

    def kill_daemon(self) -> None:
        """Its guests go on running."""
        if self.daemon is not None:
            self.daemon.kill()
            self.daemon.wait()
        self.daemon = None

    def cut_power(self) -> None:
        self.kill_daemon()
        for pid_file in self.folder.glob("run/libvirt/qemu/*.pid"):
            pid = int(pid_file.read_text() or "0")
            if f"guest={pid_file.stem}," in command_line(pid):
                os.kill(pid, signal.SIGKILL)
                wait_until(lambda: not command_line(pid), "the guest has died")
        # As after a reboot, by which the daemon knows to start the guests that start with their host.
        for state in self.folder.glob("run/libvirt/qemu/*"):
            if state.is_file():
                state.unlink()

    def virsh(self, *words: str | Path) -> str:
        return run("virsh", "--quiet", "-c", self.uri, *words)

    def domains(self, *filters: str) -> list[str]:
        return self.virsh("list", "--name", *(filters or ["--all"])).split()

    def state(self, guest: str) -> str:
        """Such as "paused (post-copy)"."""
        return self.virsh("domstate", "--reason", guest) if guest in self.domains() else "absent"

    def qemu_of(self, guest: str) -> int:
        """The id of a running guest's process."""
        return int((self.folder / f"run/libvirt/qemu/{guest}.pid").read_text())

    def launches(self, guest: str) -> int:
        """How often QEMU was started for the guest, to boot it or to receive it."""
        log = self.folder / f"var/log/libvirt/qemu/{guest}.log"
        return log.read_text().count(": starting up libvirt") if log.exists() else 0


class Guest:
    def __init__(self, rig: "Rig", name: str, disk_format: str, extra_xml: str) -> None:
        self.name = name
        self.disk = rig.shared / f"{name}.{disk_format}"
        self.console = rig.shared / f"{name}.console"
        self.definition = rig.shared / f"{name}.xml"
        run("qemu-img", "convert", "-f", "raw", "-O", disk_format, rig.boot_disk, self.disk)
        self.definition.write_text(f"""
            <domain type='qemu'>
              <name>{name}</name><memory unit='MiB'>32</memory><vcpu>1</vcpu>{extra_xml}
              <os><type arch='x86_64' machine='pc'>hvm</type></os>
              <features><acpi/></features>
              <devices>
                <disk type='file'>
                  <driver name='qemu' type='{disk_format}'/><source file='{self.disk}'/>
                  <target dev='vda' bus='virtio'/><boot order='1'/>
                </disk>
                <serial type='file'><source path='{self.console}' append='on'/></serial>
                <controller type='usb' model='none'/>
              </devices>
            </domain>""")

    def output(self) -> str:
        return self.console.read_text() if self.console.exists() else ""

    def await_tick(self) -> None:
        ticks = self.output().count(",")
        wait_until(lambda: self.output().count(",") > ticks + 1, f"{self.name} has taken an interrupt")

    def boots_when_intact(self) -> int:
        """Waits until it has checked all of its memory again, and returns how often it has booted."""
        sweeps = self.output().count(".")
        wait_until(lambda: "X" in self.output() or self.output().count(".") > sweeps + 2,
                   f"{self.name} has checked its memory")
        if "X" in self.output():
            raise AssertionError(f"the memory of {self.name} is corrupt")
        return self.output().count("B")


class Rig:
    def __init__(self, folder: Path) -> None:
        self.shared = folder / "shared"
        self.shared.mkdir()
        self.boot_disk = folder / "boot.img"
        run("as", "--32", Path(__file__).with_name("libvirt_guest.S"), "-o", folder / "boot.o")
        run("ld", "-m", "elf_i386", "-Ttext=0x7c00", "--oformat=binary", folder / "boot.o",
            "-o", self.boot_disk)
        os.truncate(self.boot_disk, 1 << 20)
        self.hosts = [Host(folder, number) for number in (1, 2, 3)]

    def start(self) -> None:
        for host in self.hosts:
            if host.daemon is None:
                host.launch()
        for host in self.hosts:
            host.await_daemon()

    def stop(self) -> None:
        for host in self.hosts:
            host.cut_power()

    def define(self, name: str, host: Host, disk_format: str = "qcow2", extra_xml: str = "") -> Guest:
        guest = Guest(self, name, disk_format, extra_xml)
        host.virsh("define", guest.definition)
        return guest

    def boot(self, name: str, host: Host, disk_format: str = "qcow2", extra_xml: str = "") -> Guest:
        guest = self.define(name, host, disk_format, extra_xml)
        host.virsh("start", name)
        guest.boots_when_intact()
        return guest

    def clear(self) -> None:
        """Brings every host back, with no guests."""
        self.start()
        # Their statuses do not count, since a migration's other half may vanish by itself meanwhile.
        ends = [subprocess.Popen(["virsh", "-c", host.uri, "destroy", name], stdout=subprocess.DEVNULL,
                                 stderr=subprocess.DEVNULL)
                for host in self.hosts for name in host.domains("--state-running", "--state-paused")]
        for end in ends:
            end.wait(PATIENCE_S)
        for host in self.hosts:
            for name in host.domains("--persistent", "--all"):
                host.virsh("undefine", "--snapshots-metadata", name)
