#!/bin/sh
# The firmware of one kind of device, as one type of upgrade. Berth sends this file to each host, which
# needs fwupd and jq. GUIDS lists the devices' GUIDs, from `fwupdmgr get-devices`, between spaces.
set -eu
: "${GUIDS:?must be set in env}"

# Status 2 means that there was nothing to do.
fwupd() {
  fwupdmgr --assume-yes --no-unreported-check --no-metadata-check --no-remote-check "$@" || [ $? -eq 2 ]
}

# Usage: each_device COMMAND FILTER. Prints what the jq filter makes of each device with one of the GUIDs.
each_device() {
  devices=$(fwupd --json "$1") || exit 1
  printf '%s\n' "$devices" | jq --raw-output --arg guids "$GUIDS" --arg version "${BERTH_VERSION:-}" \
    "(.Devices // [])[] | select(any(.Guid[]?; IN(\$guids | split(\" \")[]))) | $2"
}

case ${1:-} in
inventory)
  fwupd refresh >&2
  # Releases come newest first. Berth refuses the answer if the devices need different ones.
  versions=$(each_device get-updates '.Releases[0].Version // empty')
  [ -n "$versions" ] || exit 0
  printf '%s\n' "$versions" | sort -u
  echo "model=$(cat /sys/class/dmi/id/product_name 2>/dev/null)"
  ;;
run)
  # shellcheck disable=SC2016 # The variable is jq's.
  ids=$(each_device get-devices 'select(.Version != $version) | .DeviceId')
  for id in $ids; do
    fwupd --no-reboot-check install "$id" "$BERTH_VERSION"
  done
  ;;
version)
  versions=$(each_device get-devices .Version)
  printf '%s\n' "$versions" | sort -u | paste -s -d ' ' -
  ;;
*)
  echo "usage: fwupd.sh inventory|run|version" >&2
  exit 2
  ;;
esac
