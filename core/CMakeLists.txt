tabserve_library(base
  PUBLIC absl::status absl::statusor absl::strings absl::str_format absl::function_ref
  PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float> OpenSSL::Crypto PkgConfig::utf8proc)
set_property(SOURCE base/version.cc PROPERTY COMPILE_DEFINITIONS TABSERVE_VERSION="${PROJECT_VERSION}")

tabserve_library(runtime
  PUBLIC tabserve::base tabserve::artifact_proto absl::flat_hash_map absl::flat_hash_set
  PRIVATE absl::time hwy::hwy PkgConfig::libre2)

tabserve_library(repository PUBLIC tabserve::runtime PRIVATE yaml-cpp::yaml-cpp)

tabserve_library(csv
  PUBLIC tabserve::runtime
  PRIVATE CLI11::CLI11 FastFloat::fast_float hwy::hwy Iconv::Iconv TBB::tbb ZLIB::ZLIB)

tabserve_library(train
  PUBLIC tabserve::csv tabserve::repository tabserve::spec_proto nlohmann_json::nlohmann_json
  PRIVATE absl::time Eigen3::Eigen headers::boost_math hwy::hwy hwy::hwy_contrib PkgConfig::libre2
    tabserve::import_proto TBB::tbb yaml-cpp::yaml-cpp)
string(CONCAT libraries "{\"abseil\": \"${absl_VERSION}\", \"eigen\": \"${Eigen3_VERSION}\", "
  "\"highway\": \"${hwy_VERSION}\", \"protobuf\": \"${Protobuf_VERSION}\", \"tbb\": \"${TBB_VERSION}\"}")
set_property(SOURCE train/seal/build_facts.cc PROPERTY COMPILE_DEFINITIONS
  "TABSERVE_LIBRARIES=R\"(${libraries})\""
  "TABSERVE_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")

tabserve_library(report PUBLIC tabserve::train PRIVATE headers::mustache)

tabserve_library(cli PUBLIC tabserve::report PRIVATE CLI11::CLI11)
tabserve_program(tabserve cli/main.cc tabserve::cli)
