#!/usr/bin/env bash
# Builds both targets of the Dockerfile. Then the tools image trains a model, the server image
# serves it from a read-only mount, and the tools image asks for predictions.
# shellcheck source=tests/deploy/roots.sh
source "$(dirname "$0")/roots.sh"

setting() { buildah inspect --type image --format "{{.Docker.Config.$2}}" "$1" | tr -d '[]'; }

check_server_files() {
  local files bytes
  files=$(buildah mount "$serving")
  bytes=$(du --summarize --bytes "$files" | cut -f 1)
  ((bytes < 50000000)) || fail "the server's image holds $bytes bytes, over 50 MB"
  pass "the server's image holds $bytes bytes"
  expect "its programs" "$(find "$files" -type f -executable ! -name '*.so*' -printf '%P')" \
    usr/bin/tabserve-server
  expect "the files that its user could write" \
    "$(find "$files" ! -type l \( ! -uid 0 -o -perm /go+w \) -printf '%P ')" ""
}

check_settings() {
  local wanted
  expect "the server's user" "$(setting tabserve-server User)" 65532:65532
  for wanted in MODELS=/models LISTEN=0.0.0.0:8001 METRICS_LISTEN=0.0.0.0:8002; do
    expect "TABSERVE_${wanted%=*}" \
      "$(setting tabserve-server Env | grep -o "TABSERVE_${wanted%=*}=[^ ]*")" "TABSERVE_$wanted"
  done
  expect "the tools' user" "$(tools sh -c 'id -u; id -g' | paste -sd :)" 65532:65532
  expect "their entry point" "$(setting tabserve-tools Entrypoint)" ""
}

tools() {
  buildah run --volume "$work/models:/work/models" --volume "$work/examples:/examples:ro" \
    "$tooling" -- "$@"
}

probe() { buildah run --env "TABSERVE_LISTEN=$address" "$serving" -- "${health_check[@]:1}"; }

build=(buildah build --layers --pull-never --build-arg "BASE=$base")
"${build[@]}" --tag tabserve-server .
"${build[@]}" --tag tabserve-tools --target tools .
serving=$(buildah from --pull-never tabserve-server)
tooling=$(buildah from --pull-never tabserve-tools)
install -d -o 65532 -g 65532 "$work/models"
install -D -m 644 -t "$work/examples" examples/penguins.{csv,yaml}

check_server_files
check_settings

# `buildah run` takes an image's user and variables, but its commands have to be passed.
read -ra entry_point <<<"$(setting tabserve-server Entrypoint)"
read -ra health_check <<<"$(setting tabserve-server Healthcheck.Test)"
start_server buildah run --volume "$work/models:/models:ro" "$serving" -- "${entry_point[@]}"
! probe || fail "the health check passes before there is a model"
tools tabserve train /examples/penguins.yaml >/dev/null
eventually probe
pass "the health check fails with no model, and passes with one"

table=(/examples/penguins.csv --keep species)
tools tabserve predict models/penguins "${table[@]}" >"$work/offline.csv"
tools tabserve-client --server "$address" predict penguins "${table[@]}" >"$work/served.csv"
check_penguins "$work/served.csv" "$work/offline.csv"

# buildah would pass a SIGTERM on as a SIGKILL, so signal the process at the end of its chain.
process=$server
while child=$(pgrep --oldest --parent "$process"); do process=$child; done
stop_server "$process"
