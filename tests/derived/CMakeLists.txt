tabserve_tests(derived tabserve::train PkgConfig::libre2)
