file(GLOB fitted RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS tabserve/v1/fitted/*.proto)
tabserve_protos(artifact FILES tabserve/v1/artifact.proto ${fitted})
tabserve_protos(import FILES tabserve/v1/import.proto PUBLIC tabserve::artifact_proto)

file(GLOB settings RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS tabserve/v1/spec/*.proto)
tabserve_protos(spec FILES tabserve/v1/spec.proto ${settings})
# Settings are read once, so the time that their code takes to compile matters more than its speed.
target_compile_options(tabserve_spec_proto PRIVATE -O0)

tabserve_protos(prediction SERVICES tabserve/v1/prediction.proto PUBLIC gRPC::grpc++)
tabserve_protos(inference SERVICES inference/open_inference.proto PUBLIC gRPC::grpc++)

# The client library must not link these two: they would clash with its user's own copies.
tabserve_protos(health SERVICES grpc/health/v1/health.proto PUBLIC gRPC::grpc++)
tabserve_protos(rpc_status FILES google/rpc/status.proto)
