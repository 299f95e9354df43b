tabserve_tests(parity tabserve::train)
add_dependencies(parity_tests tabserve)
