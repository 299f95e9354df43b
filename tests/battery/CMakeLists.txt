tabserve_tests(battery tabserve::train)
add_dependencies(battery_tests tabserve tabserve-server tabserve-client)
