find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Test code is large and does little work itself: the libraries under test stay optimized.
tabserve_precompile(test_headers <gmock/gmock.h> <gtest/gtest.h>)
target_compile_options(test_headers PRIVATE -O0)
target_link_libraries(test_headers PRIVATE GTest::gmock)

function(tabserve_test_options target)
  tabserve_warnings(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_precompile_headers(${target} REUSE_FROM test_headers)
endfunction()

# Shared helpers. A test program takes from the archive only those that it calls, so a helper
# may use any library.
file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC GTest::gmock tabserve::runtime
  $<TARGET_NAME_IF_EXISTS:tabserve::repository> $<TARGET_NAME_IF_EXISTS:tabserve::csv>
  $<TARGET_NAME_IF_EXISTS:tabserve::train> $<TARGET_NAME_IF_EXISTS:tabserve::client>)
set_property(SOURCE support/paths.cc PROPERTY COMPILE_DEFINITIONS
  TABSERVE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TABSERVE_BINARY_DIR="${PROJECT_BINARY_DIR}")
tabserve_test_options(test_support)

# tabserve_tests(NAME libs...) builds every .cc under the current folder as NAME_tests.
function(tabserve_tests name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_tests ${sources})
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gmock_main ${ARGN})
  tabserve_test_options(${name}_tests)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt bench/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
