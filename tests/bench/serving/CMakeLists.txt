tabserve_benchmark(send_load send_load.cc
  tabserve::client_command tabserve::inference_proto absl::flags absl::flags_parse)

tabserve_benchmark(bare_server bare_server.cc gRPC::grpc++)

if(TABSERVE_PEERS)
  # ONNX Runtime needs its environment's libstdc++, which is newer than Debian's. Only those two
  # libraries and its own headers are taken, so that gRPC is the same for every server.
  set(libraries ${CMAKE_CURRENT_BINARY_DIR}/onnx)
  file(MAKE_DIRECTORY ${libraries})
  foreach(name libonnxruntime.so.1 libstdc++.so.6)
    file(CREATE_LINK ${TABSERVE_PEERS}/lib/${name} ${libraries}/${name} SYMBOLIC)
  endforeach()
  tabserve_benchmark(onnx_server onnx_server.cc
    tabserve::inference_proto ${libraries}/libonnxruntime.so.1 ${libraries}/libstdc++.so.6)
  target_include_directories(onnx_server SYSTEM PRIVATE
    ${TABSERVE_PEERS}/include/onnxruntime/core/session)
endif()
