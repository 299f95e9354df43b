#!/usr/bin/env bash
# Runs a target of tests/fuzz under libFuzzer, with AddressSanitizer and UBSan.
#
#   tools/fuzz.sh NAME [SECONDS [LIBFUZZER_FLAG...]]
#
# It runs for ten minutes by default; 0 only builds. The corpus, and any input that fails, are kept
# in build-fuzz/NAME.
set -euo pipefail
cd "$(dirname "$0")/.."

name=${1:?usage: tools/fuzz.sh NAME [SECONDS [LIBFUZZER_FLAG...]]}
seconds=${2:-600}
corpus=build-fuzz/$name/corpus

./run build "${name}_fuzzer"
mkdir -p "$corpus"
"build/tests/${name}_fuzzer" "$corpus"

cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DTABSERVE_TESTS=ON -DTABSERVE_LIBFUZZER=ON \
  -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=Fuzz \
  -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -DNDEBUG -fsanitize=fuzzer-no-link,address,undefined \
    -fno-sanitize=vptr -fno-sanitize-recover=all" >/dev/null
cmake --build build-fuzz --parallel "$(nproc)" --target "${name}_fuzzer"

((seconds > 0)) || exit 0
# Protobuf reports each text that is not UTF-8 on standard error, which libFuzzer can close.
exec "build-fuzz/tests/${name}_fuzzer" "$corpus" -max_total_time="$seconds" -close_fd_mask=2 \
  -artifact_prefix="build-fuzz/$name/" -print_final_stats=1 "${@:3}"
