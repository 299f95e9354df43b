tabserve_tests(client tabserve::client_command nlohmann_json::nlohmann_json)
add_dependencies(client_tests tabserve tabserve-server tabserve-client)
