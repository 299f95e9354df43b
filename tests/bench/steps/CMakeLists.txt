tabserve_benchmark(time_step time_step.cc tabserve::train)
