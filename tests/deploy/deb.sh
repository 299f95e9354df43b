#!/usr/bin/env bash
# Installs the packages of build/packages in a fresh Debian root and uses them there. The programs
# go first and alone, so that they have only the libraries that their package asks for.
# shellcheck source=tests/deploy/roots.sh
source "$(dirname "$0")/roots.sh"

root=$(buildah from $base)
buildah copy --quiet "$root" build/packages/*.deb tests/deploy/{common,use}.sh /opt/
programs=$(basename build/packages/tabserve_*.deb)
development=$(basename build/packages/libtabserve-dev_*.deb)

install_in "$root" "/opt/$programs"
buildah run --user nobody "$root" /opt/use.sh /usr programs

install_in "$root" "/opt/$development" cmake g++ ninja-build
buildah run --user nobody "$root" /opt/use.sh /usr development
