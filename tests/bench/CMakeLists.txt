# The programs that `./run bench` needs besides the product. They are not part of `all`.
add_custom_target(benchmarks)

# tabserve_benchmark(NAME MAIN libs...) builds build/bin/NAME.
function(tabserve_benchmark name main)
  tabserve_program(${name} ${main} ${ARGN})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  add_dependencies(benchmarks ${name})
endfunction()

tabserve_benchmark(time_predict time_predict.cc tabserve::train)
