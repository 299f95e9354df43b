# shellcheck shell=bash
# What the checks share. Each gets the folder $work, and leaves no file or process behind.
set -euo pipefail

work=$(mktemp -d)
server=

clean_up() {
  if [[ -n $server ]] && kill "$server" 2>/dev/null; then wait; fi
  rm -rf --one-file-system "$work"
}
trap clean_up EXIT

pass() { echo "ok: $1"; }

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# expect WHAT FOUND WANTED
expect() {
  [[ $2 == "$3" ]] || fail "$1: found '$2', wanted '$3'"
  pass "$1"
}

# Runs a command until it succeeds, for at most a minute of tries.
eventually() {
  for _ in {1..600}; do
    "$@" && return
    kill -0 "$server" 2>/dev/null || break
    sleep 0.1
  done
  cat "$work/server.log" >&2
  fail "waiting for: $*"
}

# Starts a server's command on free loopback ports, and sets $address.
start_server() {
  : >"$work/server.log"
  "$@" --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 --drain-delay 0 2>>"$work/server.log" &
  server=$!
  eventually grep -q '"listen":' "$work/server.log"
  # shellcheck disable=SC2034
  address=$(sed -n 's/.*"listen":"\([^"]*\)".*/\1/p' "$work/server.log" | head -n 1)
}

# stop_server PID: the server's own process, which may be a descendant of the command's.
stop_server() {
  local status=0
  kill "$1"
  wait "$server" || status=$?
  server=
  expect "the server's exit status after SIGTERM" $status 0
}

# check_penguins SERVED OFFLINE: both are predictions for penguins.csv, with its species kept.
check_penguins() {
  cmp "$1" "$2" || fail "served answers differ from offline ones"
  local right
  right=$(awk -F, 'NR > 1 && $1 == $2 { ++right } END { print right + 0 }' "$1")
  ((right >= 335)) || fail "only $right of 344 penguins got their true species"
  pass "served answers equal offline ones, and $right of 344 are the true species"
}
