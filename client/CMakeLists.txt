tabserve_library(client FOLDER library
  PUBLIC tabserve::prediction_proto absl::flat_hash_map absl::status absl::statusor
  PRIVATE tabserve::base)

tabserve_library(client_command FOLDER command
  PUBLIC tabserve::client tabserve::csv
  PRIVATE absl::flat_hash_set)

tabserve_program(tabserve-client command/main.cc tabserve::client_command CLI11::CLI11)
