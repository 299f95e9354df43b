tabserve_tests(base tabserve::base)
