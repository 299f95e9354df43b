tabserve_tests(neighbors tabserve::train)
add_dependencies(neighbors_tests tabserve)
