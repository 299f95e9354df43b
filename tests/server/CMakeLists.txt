tabserve_tests(server tabserve::server tabserve::health_proto tabserve::rpc_status_proto)
add_dependencies(server_tests tabserve tabserve-server)
