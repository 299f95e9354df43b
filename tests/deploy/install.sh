#!/usr/bin/env bash
# Installs the build into a temporary prefix, moves that, and uses it.
# shellcheck source=tests/deploy/common.sh
source "$(dirname "$0")/common.sh"
cd "$(dirname "$0")/../.."

cmake --install build --prefix "$work/installed" >/dev/null
mv "$work/installed" "$work/moved"
! grep -rF "$PWD/" "$work"/moved/lib*/cmake || fail "the CMake package names the checkout"
tests/deploy/use.sh "$work/moved" development
