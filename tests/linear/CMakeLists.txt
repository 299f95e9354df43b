tabserve_tests(linear tabserve::train)
