tabserve_tests(repository tabserve::repository nlohmann_json::nlohmann_json)
add_dependencies(repository_tests tabserve)
# faults.cc stands between the product and these calls.
target_link_options(repository_tests PRIVATE LINKER:--wrap=write,--wrap=fsync,--wrap=mkdir,--wrap=rename)
