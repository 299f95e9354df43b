tabserve_benchmark(time_split time_split.cc tabserve::train)
