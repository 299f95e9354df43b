if(TABSERVE_PEERS)
  # The peers need their environment's libstdc++, which is newer than Debian's.
  set(libraries libonnxruntime.so lib_lightgbm.so libxgboost.so libtreelite.so libstdc++.so.6)
  list(TRANSFORM libraries PREPEND ${TABSERVE_PEERS}/lib/)
  tabserve_benchmark(time_peer time_peer.cc ${libraries})
  target_include_directories(time_peer SYSTEM PRIVATE
    ${TABSERVE_PEERS}/include ${TABSERVE_PEERS}/include/onnxruntime/core/session)
  target_include_directories(time_peer PRIVATE
    $<TARGET_PROPERTY:tabserve::base,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
