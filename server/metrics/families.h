#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "prometheus/client_metric.h"
#include "prometheus/metric_family.h"

namespace tabserve::server {

// The series of one scrape, gathered under their names in order of first use.
class Families {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  struct Name {
    const char* name;
    const char* help;
  };

  void Counter(const Name& name, Labels labels, double value);
  void Gauge(const Name& name, Labels labels, double value);
  // `counts` has the bin up to each edge, and then the one beyond.
  void Histogram(const Name& name, Labels labels, std::span<const double> edges,
                 std::span<const uint64_t> counts, double sum);

  // The usual process_* figures.
  void AddProcess();

  std::vector<prometheus::MetricFamily> Take() && { return std::move(families_); }

 private:
  prometheus::ClientMetric& Add(const Name& name, prometheus::MetricType type, Labels labels);

  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace tabserve::server
