tabserve_tests(steps tabserve::train)
