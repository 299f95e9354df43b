tabserve_tests(train tabserve::train)
