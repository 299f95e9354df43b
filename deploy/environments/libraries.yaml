# Current releases of the libraries, which `./run check-deploy libraries` builds and tests against.
# Nothing is pinned, so that the check moves with them.
channels: [conda-forge]
dependencies:
  - cmake
  - gxx_linux-64
  - ninja
  - pkg-config
  - cli11
  - eigen
  - fast_float
  - gtest
  - libabseil
  - libboost-headers
  - libgrpc
  - libhwy
  - libprotobuf
  - libutf8proc
  - nlohmann_json
  - openssl
  - prometheus-cpp
  - re2
  - spdlog
  - tbb-devel
  - yaml-cpp
  - zlib
