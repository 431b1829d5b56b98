# shellcheck shell=bash
# Shared by the scripts that try Berth in a new Debian 12 root. They need root and debootstrap.

# Mounts and processes end with their namespaces, so none is left when the root is removed.
apart() { unshare --mount --pid --fork --kill-child --mount-proc "$@"; }

# bootstrap FOLDER [MIRROR]
bootstrap() { apart debootstrap --variant=minbase bookworm "$1" ${2:+"$2"} | tail -n 1; }

# new_root [MIRROR]: makes $root, which is removed when the script ends.
new_root() {
  root=$(mktemp --directory --tmpdir berth-root-XXXXXX)
  trap 'rm -rf --one-file-system "$root"' EXIT
  chmod 755 "$root"
  bootstrap "$root" "${1:-}"
  inside apt-get -qq update
}

inside() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  apart sh -ec 'mount -t proc proc "$1/proc"
    mount -t tmpfs shm "$1/dev/shm"
    mount -t devpts -o ptmxmode=666 pts "$1/dev/pts"
    exec chroot "$@"' - "$root" "$@"
}

# Without recommendations, so that a missing dependency shows.
apt_install() {
  inside env DEBIAN_FRONTEND=noninteractive LC_ALL=C apt-get -qq install --no-install-recommends "$@" |
    tail -n 1
}
