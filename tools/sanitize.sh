#!/usr/bin/env bash
# Runs the tests under sanitizers, each in a build folder of its own.
#
#   tools/sanitize.sh [address|thread]
#
# `address` runs them all under AddressSanitizer and UBSan. `thread` runs those that swap models and
# count metrics under ThreadSanitizer; the rest go through gRPC and oneTBB, whose packaged builds
# hide their locks from it. The default is both.
set -euo pipefail
cd "$(dirname "$0")/.."

# build FOLDER OPTIMIZATION SANITIZERS TARGET
build() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING -DTABSERVE_TESTS=ON -DCMAKE_BUILD_TYPE=Sanitize \
    -DCMAKE_CXX_FLAGS="$2 -g1 -DNDEBUG -fsanitize=$3 -fno-sanitize-recover=all" \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold >/dev/null
  cmake --build "$1" --parallel "$(nproc)" --target "$4"
}

address() {
  build build-address -O1 address,undefined all
  ctest --test-dir build-address --parallel "$(nproc)" --output-on-failure --no-tests=error
}

thread() {
  # So little is run that optimizing would not pay.
  build build-thread -O0 thread server_tests
  # GCC 12's runtime cannot cope with the widest randomization of addresses.
  # The decoder's test has one thread, and uses Protobuf's maps, whose layout under this sanitizer
  # is not that of the packaged library.
  setarch --addr-no-randomize build-thread/tests/server_tests \
    --gtest_filter='Engine.*-Engine.ReadsEveryEncoding*'
}

case ${1:-both} in
  address) address ;;
  thread) thread ;;
  both)
    address
    thread
    ;;
  *)
    echo "usage: tools/sanitize.sh [address|thread]" >&2
    exit 2
    ;;
esac
