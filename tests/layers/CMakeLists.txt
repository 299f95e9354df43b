tabserve_tests(layers)
