# Everything but main, so that tests can reach inside. It links no fitting code.
tabserve_library(server FOLDER .
  PUBLIC tabserve::repository tabserve::prediction_proto tabserve::inference_proto headers::protozero
  PRIVATE tabserve::health_proto tabserve::rpc_status_proto absl::time CLI11::CLI11
    gRPC::grpc++_reflection
    nlohmann_json::nlohmann_json OpenSSL::SSL prometheus-cpp::pull spdlog::spdlog)
# Its loops over cells test a column's type, which only this level moves out of the loop.
set_property(SOURCE wire/fill_columns.cc PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

tabserve_program(tabserve-server main.cc tabserve::server absl::synchronization)
