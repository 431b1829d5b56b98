#!/bin/sh
# Debian's and Proxmox's packages, as one type of upgrade. Berth sends this file to each host.
#
# The inventory keeps package lists of its own, so a host gets just what was found then, however many
# nights the campaign takes. The version is a digest of that, and hosts that need the same share a canary.
set -eu
export LC_ALL=C DEBIAN_FRONTEND=noninteractive
folder=${FOLDER:-/var/lib/berth-apt}

frozen_apt() {
  apt-get -o Dir::State::lists="$folder/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= "$@"
}

# A line of PACKAGE=VERSION for each.
pending() {
  plan=$(frozen_apt --simulate --no-remove dist-upgrade) || exit 1
  printf '%s\n' "$plan" | sed -n 's/^Inst \([^ ]*\) [^(]*(\([^ ]*\) .*/\1=\2/p' | sort
}

require_listed_version() {
  [ "$(cat "$folder/version")" = "$BERTH_VERSION" ] && return
  echo "this host's lists are not those of $BERTH_VERSION; run berth upgrade inventory" >&2
  exit 1
}

case ${1:-} in
inventory)
  mkdir -p "$folder/lists/partial"
  frozen_apt --quiet --error-on=any update >&2
  packages=$(pending)
  [ -n "$packages" ] || exit 0
  printf '%s\n' "$packages" | sha256sum | cut -c 1-12 | sed 's/^/set-/' | tee "$folder/version"
  echo "packages=$(printf '%s\n' "$packages" | wc -l)"
  ;;
run)
  require_listed_version
  frozen_apt --yes --no-remove -o DPkg::Lock::Timeout=600 \
    -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold dist-upgrade
  ;;
version)
  # Without lists, nothing would seem to be pending.
  require_listed_version
  packages=$(pending)
  unfinished=$(dpkg --audit)
  if [ -z "$packages$unfinished" ]; then echo "$BERTH_VERSION"; else echo older; fi
  ;;
*)
  echo "usage: apt.sh inventory|run|version" >&2
  exit 2
  ;;
esac
