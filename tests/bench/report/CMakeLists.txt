tabserve_benchmark(time_report time_report.cc tabserve::report)
