tabserve_benchmark(time_learner time_learner.cc tabserve::train)
