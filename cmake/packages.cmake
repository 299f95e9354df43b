# The Debian packages that `cpack` makes of the components in install.cmake.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The tabserve maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Trains tabular pipelines and serves them over gRPC")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME tabserve)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION
  "The trainer, the server and the client, with the protos, the manual and the examples.")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libtabserve-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
  "The C++ client and the embeddable runtime: static libraries, headers and a CMake package.")
# What tabserve-config.cmake looks for. gRPC's own config file insists on its protoc plugins.
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
  libabsl-dev libgrpc++-dev libhwy-dev libprotobuf-dev libre2-dev libssl-dev libutf8proc-dev
  pkg-config protobuf-compiler-grpc)

include(CPack)
