#!/usr/bin/env bash
# Trains a model, serves it, sends it rows and shows what the server counted. It works in a
# temporary folder and on free loopback ports, and leaves nothing behind.
set -euo pipefail

examples=$(cd "$(dirname "$0")" && pwd)
PATH=$examples/../build/bin:$PATH
work=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill "$server" 2>/dev/null; rm -rf "$work"' EXIT
cd "$work"
cp "$examples"/penguins.{yaml,csv} .

step() { printf '\n== %s\n' "$1"; }

# Prints a command, then runs it.
show() {
  printf '\n$ %s\n' "$*"
  "$@" 2>&1
}

# Prints a field of the line that the server logs once it is ready.
logged() { sed -n "/\"event\":\"ready\"/s/.*\"$1\":\"\([^\"]*\)\".*/\1/p" server.log; }

step "Train a pipeline and seal it"
show tabserve train penguins.yaml

step "Serve it"
serve=(tabserve-server --models models --listen 127.0.0.1:0 --metrics-listen 127.0.0.1:0 --drain-delay 0)
printf '\n$ %s &\n' "${serve[*]}"
: >server.log
"${serve[@]}" 2>server.log &
server=$!
until [[ -n $(logged listen) ]]; do
  kill -0 "$server" 2>/dev/null || { cat server.log >&2 && exit 1; }
  sleep 0.05
done
client=(tabserve-client --server "$(logged listen)")
show "${client[@]}" describe penguins

step "Send three rows: a whole one, one with gaps, and one from an island that training never saw"
cat >new.csv <<'ROWS'
island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex
Biscoe,47.5,15.0,217,5100,female
Dream,50.2,18.9,,3700,
Atlantis,38.8,18.3,190,3700,male
ROWS
show cat new.csv
show "${client[@]}" predict penguins new.csv

step "Send a row that breaks the contract, with a column that the model does not know"
sed '1s/$/,wing_span/; 2s/$/,60/; 2q' new.csv >broken.csv
show cat broken.csv
if show "${client[@]}" predict penguins broken.csv; then
  echo "That row should have been refused." >&2
  exit 1
fi

step "See what the server counted for Prometheus"
echo
curl --silent --fail --noproxy '*' "http://$(logged metrics_listen)/metrics" |
  grep -E '^tabserve_(requests|rows|unknown_categories|missing_values|contract_violations)_total' |
  grep -v ' 0$'

step "Stop the server"
kill "$server"
wait "$server"
server=
echo "Done. Try a table of your own: build/bin/tabserve train DATA.csv --target COLUMN"
