#!/usr/bin/env bash
# Builds and tests with the compiler and the libraries of a conda environment, so that the project
# is not tied to Debian's releases.
#
#   tests/deploy/libraries.sh ENVIRONMENT
set -euo pipefail
cd "$(dirname "$0")/../.."

readonly prefix=$1 build=build-libraries

# conda-forge lacks these two header-only libraries. Links lend Debian's, and nothing beside them.
mkdir -p $build/borrowed
ln -sf /usr/include/{kainjow,protozero} $build/borrowed

export PATH=$prefix/bin:$PATH
cmake -S . -B $build -G Ninja --log-level=WARNING -DTABSERVE_TESTS=ON \
  -DCMAKE_C_COMPILER="$(echo "$prefix"/bin/*-conda-linux-gnu-gcc)" \
  -DCMAKE_CXX_COMPILER="$(echo "$prefix"/bin/*-conda-linux-gnu-g++)" \
  -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_INCLUDE_PATH="$PWD/$build/borrowed" \
  -DCMAKE_IGNORE_PREFIX_PATH='/usr;/'
cmake --build $build --parallel "$(nproc)" -- -k 0
ctest --test-dir $build --parallel "$(nproc)" --output-on-failure --no-tests=error
