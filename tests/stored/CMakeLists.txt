tabserve_tests(stored)
add_dependencies(stored_tests tabserve)
