option(TABSERVE_LIBFUZZER "Link the fuzz targets with libFuzzer, as tools/fuzz.sh does" OFF)

if(NOT TABSERVE_LIBFUZZER)
  add_library(seeded_fuzzing OBJECT seeded_main.cc)
  target_link_libraries(seeded_fuzzing PUBLIC test_support)
  tabserve_test_options(seeded_fuzzing)
endif()

# tabserve_fuzzer(NAME [SOURCES files...] LIBRARIES libs...) builds NAME_fuzzer: see fuzzer.h.
function(tabserve_fuzzer name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  set(target ${name}_fuzzer)
  add_executable(${target} ${target}.cc)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE ${ARG_LIBRARIES})
  if(TABSERVE_LIBFUZZER)
    # The helpers that a target uses are named one by one, since test_support would bring the
    # whole product into a build that is slow.
    target_sources(${target} PRIVATE ${ARG_SOURCES})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${target} PRIVATE ${name}_seeds.cc)
    target_link_libraries(${target} PRIVATE seeded_fuzzing test_support)
    tabserve_test_options(${target})
    add_test(NAME fuzz.${name} COMMAND ${target})
  endif()
endfunction()

tabserve_fuzzer(request SOURCES ../support/toy_model.cc LIBRARIES tabserve::server)
tabserve_fuzzer(artifact LIBRARIES tabserve::server)
if(NOT TABSERVE_LIBFUZZER)
  add_dependencies(artifact_fuzzer tabserve)
endif()
