tabserve_benchmark(time_read time_read.cc tabserve::csv)
