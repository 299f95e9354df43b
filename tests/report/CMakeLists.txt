tabserve_tests(report tabserve::cli)
