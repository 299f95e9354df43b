tabserve_tests(neighbors tabserve::train)
