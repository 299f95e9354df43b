# A fused multiply-add rounds differently, and a prediction must have the same bits on every CPU.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
add_link_options(LINKER:--as-needed)
# A precompiled header serves only files whose flags are its own, so these apply everywhere.
add_compile_options(-pthread $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
add_compile_definitions(HWY_DISABLED_TARGETS=HWY_SSSE3)

# tabserve_precompile(NAME headers...) makes a target that others can take compiled headers from.
function(tabserve_precompile name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${name}.cc CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE absl::flat_hash_map absl::statusor protobuf::libprotobuf)
  target_precompile_headers(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h ${ARGN})
endfunction()
tabserve_precompile(product_headers)

function(tabserve_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-sign-compare -Wno-missing-field-initializers
    # GCC 12 raises these inside the standard library and Eigen on correct code.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
    $<$<CXX_COMPILER_ID:Clang>:-Wno-missing-designated-field-initializers>
    $<$<BOOL:${TABSERVE_WERROR}>:-Werror>)
endfunction()

# tabserve_library(NAME [FOLDER dir] [PUBLIC libs...] [PRIVATE libs...])
#
# Builds every .cc under the folder (NAME by default), except main.cc, as tabserve::NAME. Its
# headers are "tabserve/NAME/...", and only targets that link the library can include them.
function(tabserve_library name)
  cmake_parse_arguments(ARG "" "FOLDER" "PUBLIC;PRIVATE" ${ARGN})
  if(NOT ARG_FOLDER)
    set(ARG_FOLDER ${name})
  endif()
  get_filename_component(folder ${ARG_FOLDER} ABSOLUTE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")

  set(include_root ${PROJECT_BINARY_DIR}/headers/${name}/include)
  file(MAKE_DIRECTORY ${include_root}/tabserve)
  file(CREATE_LINK ${folder} ${include_root}/tabserve/${name} SYMBOLIC)

  add_library(tabserve_${name} STATIC ${sources})
  add_library(tabserve::${name} ALIAS tabserve_${name})
  target_include_directories(tabserve_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_link_libraries(tabserve_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  target_precompile_headers(tabserve_${name} REUSE_FROM product_headers)
  # The precompiled header saw Protobuf's definitions, so every library needs them.
  target_compile_definitions(tabserve_${name} PRIVATE
    $<TARGET_PROPERTY:protobuf::libprotobuf,INTERFACE_COMPILE_DEFINITIONS>)
  tabserve_warnings(tabserve_${name})
endfunction()

# tabserve_program(NAME MAIN libs...)
function(tabserve_program name main)
  add_executable(${name} ${main})
  target_link_libraries(${name} PRIVATE ${ARGN})
  tabserve_warnings(${name})
endfunction()

# tabserve_protos(NAME FILES paths... [SERVICES paths...] [PUBLIC libs...])
#
# Compiles files under proto/ into tabserve::NAME_proto. SERVICES also get gRPC stubs.
function(tabserve_protos name)
  cmake_parse_arguments(ARG "" "" "FILES;SERVICES;PUBLIC" ${ARGN})
  set(root ${PROJECT_SOURCE_DIR}/proto)
  set(out ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${out})
  set(sources)
  foreach(file IN LISTS ARG_FILES ARG_SERVICES)
    string(REGEX REPLACE "\\.proto$" "" stem ${out}/${file})
    set(outputs ${stem}.pb.cc ${stem}.pb.h)
    set(grpc_flags)
    if(file IN_LIST ARG_SERVICES)
      list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
      set(grpc_flags --grpc_out=${out} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    endif()
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND protobuf::protoc -I${root} --cpp_out=${out} ${grpc_flags} ${root}/${file}
      DEPENDS ${root}/${file}
      COMMENT "Generating code for ${file}"
      VERBATIM)
    list(APPEND sources ${outputs})
  endforeach()

  add_library(tabserve_${name}_proto STATIC ${sources})
  add_library(tabserve::${name}_proto ALIAS tabserve_${name}_proto)
  target_include_directories(tabserve_${name}_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
  target_link_libraries(tabserve_${name}_proto PUBLIC protobuf::libprotobuf ${ARG_PUBLIC})

  # The linter needs the generated headers, but nothing compiled.
  add_custom_target(generate_${name}_proto DEPENDS ${sources})
  add_dependencies(tabserve_${name}_proto generate_${name}_proto)
  add_dependencies(generated_code generate_${name}_proto)
endfunction()
add_custom_target(generated_code)
