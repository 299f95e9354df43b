tabserve_tests(trees tabserve::train)
