tabserve_tests(derived tabserve::train)
