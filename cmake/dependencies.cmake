find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Debian's Protobuf has no config file, while newer releases work only through theirs.
find_package(Protobuf CONFIG QUIET)
if(Protobuf_FOUND)
  set(protobuf_search CONFIG)
else()
  set(protobuf_search MODULE)
  find_package(Protobuf MODULE REQUIRED)
endif()

# Where GNU libiconv lies beside the other libraries, as in conda, its header hides the C library's.
find_library(gnu_iconv iconv)
if(gnu_iconv)
  set(Iconv_IS_BUILT_IN OFF)
endif()
find_package(Iconv REQUIRED)

find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
# The prefix must not be "re2": gRPC looks for RE2 itself, and skips that if re2_FOUND is cached.
pkg_check_modules(libre2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# Makes the target headers::NAME for a header-only library that may come without a CMake package.
function(tabserve_find_headers name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(headers::${name} INTERFACE IMPORTED)
  target_include_directories(headers::${name} INTERFACE ${${name}_INCLUDE_DIR})
endfunction()
tabserve_find_headers(boost_math boost/math/special_functions/beta.hpp)
tabserve_find_headers(mustache kainjow/mustache.hpp)
tabserve_find_headers(protozero protozero/pbf_reader.hpp)
