tabserve_tests(runtime tabserve::runtime hwy::hwy)
