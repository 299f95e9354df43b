#!/usr/bin/env bash
# Clones the last commit into a fresh Debian root, and runs there the commands that the README opens
# with. No ../shared lies beside that clone, so the tests that read its tables are skipped.
# shellcheck source=tests/deploy/roots.sh
source "$(dirname "$0")/roots.sh"

root=$(buildah from $base)
git bundle create --quiet "$work/tabserve.bundle" HEAD
buildah copy --quiet "$root" "$work/tabserve.bundle" /opt/
install_in "$root" git
buildah run "$root" git -c advice.detachedHead=false clone --quiet /opt/tabserve.bundle /tabserve

mapfile -t commands < <(git show HEAD:README.md |
  awk '/^```$/ && on { exit } on { sub(/ *#.*/, ""); print } /^```sh$/ { on = 1 }')
expect "the README's commands" "${commands[*]}" "./run demo ./run test"

for command in "${commands[@]}"; do
  TIMEFORMAT="ok: $command took %0R s, with %0U s of user and %0S s of system time"
  time buildah run --workingdir /tabserve "$root" sh -c "$command" </dev/null
done
