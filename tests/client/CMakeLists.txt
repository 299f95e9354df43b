tabserve_tests(client tabserve::client_command)
add_dependencies(client_tests tabserve-client)
