#!/usr/bin/env bash
# Uses an installed tabserve as its users would, with nothing from the checkout.
#
#   tests/deploy/use.sh PREFIX programs|development
#
# `programs` trains and serves. `development` then links the libraries and compiles the protos.
# shellcheck source=tests/deploy/common.sh
source "$(dirname "$0")/common.sh"

readonly prefix=$1 depth=$2
readonly bin=$prefix/bin examples=$prefix/share/doc/tabserve/examples
cd "$work"

check_outside_project() {
  cmake -S "$examples/cpp" -B outside -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$prefix"
  cmake --build outside
  printf '%s\n' island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex \
    Dream,50.2,18.9,,3700,male >bird.csv
  # The examples print 17 digits, where the trainer prints the fewest that read back exactly.
  local offline
  offline=$("$bin/tabserve" predict models/penguins bird.csv |
    awk -F, 'NR == 2 { printf "Chinstrap,%.17g,%.17g,%.17g", $2, $3, $4 }')
  expect "tabserve::client's answer" "$(outside/ask_server "$address")" "$offline"
  expect "tabserve::runtime's answer" "$(outside/embed_model models/penguins/1/model.tabserve)" \
    "$offline"
}

# check_component NAME PACKAGE: it is found without a package that only the other one needs, and
# its headers compile.
check_component() {
  mkdir "$1"
  find "$prefix/include/tabserve/"{base,"$1"} -name '*.h' -printf '#include "%p"\n' >"$1/headers.cc"
  cat >"$1/CMakeLists.txt" <<EOF
cmake_minimum_required(VERSION 3.25)
project(headers LANGUAGES CXX)
find_package(tabserve REQUIRED COMPONENTS $1)
add_library(headers OBJECT headers.cc)
target_link_libraries(headers PRIVATE tabserve::$1)
EOF
  cmake -S "$1" -B "$1/build" -G Ninja --log-level=WARNING --no-warn-unused-cli \
    -DCMAKE_PREFIX_PATH="$prefix" "-DCMAKE_DISABLE_FIND_PACKAGE_$2=ON"
  cmake --build "$1/build"
  pass "the $1 component stands without $2, and its headers compile"
}

"$bin/tabserve" train "$examples/penguins.yaml" >/dev/null
start_server "$bin/tabserve-server" --models models
eventually "$bin/tabserve-server" --probe --listen "$address"
table=("$examples/penguins.csv" --keep species)
"$bin/tabserve" predict models/penguins "${table[@]}" >offline.csv
"$bin/tabserve-client" --server "$address" predict penguins "${table[@]}" >served.csv
check_penguins served.csv offline.csv

if [[ $depth == development ]]; then
  check_outside_project
  check_component client hwy
  check_component runtime gRPC
  protoc -I "$prefix/share/tabserve/proto" --descriptor_set_out=/dev/null \
    tabserve/v1/{artifact,prediction,spec}.proto inference/open_inference.proto
  pass "the installed protos compile"
fi
stop_server "$server"
