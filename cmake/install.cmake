# What `cmake --install` puts where. The components become the packages of packages.cmake.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS tabserve tabserve-server tabserve-client COMPONENT programs)
install(DIRECTORY proto/inference proto/tabserve
  DESTINATION ${CMAKE_INSTALL_DATADIR}/tabserve/proto COMPONENT programs)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT programs)
install(DIRECTORY docs examples
  TYPE DOC COMPONENT programs USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
# Libraries from outside the system's folders, such as conda's, must still be found once installed.
set_target_properties(tabserve tabserve-server tabserve-client
  PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tabserve)

# tabserve_export(NAME FOLDER [PROTOS name]) installs tabserve::NAME, with the headers in the folder
# and the generated code that it links, as one component of the CMake package.
function(tabserve_export name folder)
  cmake_parse_arguments(ARG "" "PROTOS" "" ${ARGN})
  foreach(library IN ITEMS ${name} ${ARG_PROTOS})
    set_target_properties(tabserve_${library} PROPERTIES EXPORT_NAME ${library})
    target_compile_features(tabserve_${library} INTERFACE cxx_std_20)
    install(TARGETS tabserve_${library} EXPORT ${name} COMPONENT development
      INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endforeach()
  install(EXPORT ${name} NAMESPACE tabserve:: DESTINATION ${package_folder} COMPONENT development)
  install(DIRECTORY ${folder}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tabserve/${name}
    COMPONENT development FILES_MATCHING PATTERN *.h)
endfunction()
tabserve_export(base core/base)
tabserve_export(client client/library PROTOS prediction_proto)
tabserve_export(runtime core/runtime PROTOS artifact_proto)
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/tabserve TYPE INCLUDE COMPONENT development
  FILES_MATCHING REGEX "/v1/(artifact|prediction|fitted/)[^/]*\\.h$" PATTERN spec EXCLUDE)

configure_file(cmake/tabserve-config.cmake.in tabserve-config.cmake @ONLY)
write_basic_package_version_file(tabserve-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/tabserve-config.cmake ${PROJECT_BINARY_DIR}/tabserve-config-version.cmake
  DESTINATION ${package_folder} COMPONENT development)
