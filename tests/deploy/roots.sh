# shellcheck shell=bash
# Fresh Debian 12 systems, made by debootstrap and entered by buildah. They need no container engine
# and no registry, and share this machine's network. Sourcing this makes the image $base.
# shellcheck source=tests/deploy/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

((EUID == 0)) || fail "this check makes a Debian root with debootstrap, so run it as root"

readonly base=localhost/debian-root
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker CONTAINERS_STORAGE_CONF=$work/storage.conf
cat >"$CONTAINERS_STORAGE_CONF" <<EOF
[storage]
driver = "vfs"
graphroot = "$work/storage"
runroot = "$work/state"
EOF

# Prints the lines of a sources.list for the Debian 12 archives that this machine uses.
debian_sources() {
  # shellcheck disable=SC2016
  apt-get indextargets --format 'deb $(REPO_URI) $(CODENAME) main' \
    'Origin: Debian' 'Component: main' 'Identifier: Packages' | grep ' bookworm' | sort -u
}

make_base() {
  local root=$work/debootstrap mirror container
  [[ -n $(debian_sources) ]] || apt-get update -qq
  mirror=$(debian_sources | awk '$3 == "bookworm" && !seen++ { print $2 }') ||
    fail "this machine's apt has no source for Debian 12 to make a root from"
  (
    eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"
    export http_proxy https_proxy
    debootstrap --variant=minbase bookworm "$root" "$mirror" >"$work/debootstrap.log"
  ) || fail "debootstrap: $(tail "$work/debootstrap.log")"
  debian_sources >"$root/etc/apt/sources.list"
  apt-config dump | sed -n '/^Acquire::\(https\?::Proxy\|Check-\)/Ip' \
    >"$root/etc/apt/apt.conf.d/99machine"
  rm "$root"/var/cache/apt/archives/*.deb

  container=$(buildah from scratch)
  buildah add --quiet "$container" "$root" /
  buildah commit --quiet --rm "$container" $base >/dev/null
}

# install_in CONTAINER PACKAGE...
install_in() {
  buildah run "$1" apt-get update -qq
  buildah run --env DEBIAN_FRONTEND=noninteractive "$1" \
    apt-get install -y -qq --no-install-recommends "${@:2}" >/dev/null
}

make_base
