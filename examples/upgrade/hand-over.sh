#!/bin/sh
# Passes the campaign to a Berth on another host, which then upgrades this one. That host needs Berth,
# the same /etc/berth, and its own way to reach every host by ssh.
set -eu
successor=root@$BERTH_SUCCESSOR_ADDRESS

# ssh gives its words to a shell at the far end.
quoted() {
  printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

start="systemd-run --unit berth-upgrade --collect \
  berth upgrade run --config /etc/berth/berth.toml --yes --wait --own-host $(quoted "$BERTH_SUCCESSOR")"

# Records in PostgreSQL need no copying.
[ -n "$BERTH_STATE" ] || exec ssh -n -o BatchMode=yes -- "$successor" "$start"

state=$(quoted "$BERTH_STATE")
ssh -o BatchMode=yes -- "$successor" "
  set -e
  mkdir -p \"\$(dirname $state)\"
  (umask 007; cat >$state.new)
  mv $state.new $state
  $start
" <"$BERTH_STATE"
