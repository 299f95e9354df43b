tabserve_tests(csv tabserve::csv FastFloat::fast_float hwy::hwy nlohmann_json::nlohmann_json ZLIB::ZLIB)
add_dependencies(csv_tests tabserve)
