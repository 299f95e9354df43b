# A project of its own that uses an installed tabserve. Copy it to start yours.
cmake_minimum_required(VERSION 3.25)
project(tabserve_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(tabserve 0.1 REQUIRED COMPONENTS client runtime)
endif()

add_executable(ask_server ask_server.cc)
target_link_libraries(ask_server PRIVATE tabserve::client)

add_executable(embed_model embed_model.cc)
target_link_libraries(embed_model PRIVATE tabserve::runtime)
