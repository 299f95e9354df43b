#include "tabserve/server/metrics/families.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <utility>

namespace tabserve::server {
namespace {

const std::time_t kStartTime = std::time(nullptr);

double OpenFiles() {
  double count = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error), end; entry != end;
       entry.increment(error)) {
    ++count;
  }
  return count;
}

}  // namespace

prometheus::ClientMetric& Families::Add(const Name& name, prometheus::MetricType type,
                                        Labels labels) {
  auto family = std::ranges::find(families_, name.name, &prometheus::MetricFamily::name);
  if (family == families_.end()) family = families_.insert(family, {name.name, name.help, type});
  prometheus::ClientMetric& series = family->metric.emplace_back();
  series.label = std::move(labels);
  return series;
}

void Families::Counter(const Name& name, Labels labels, double value) {
  Add(name, prometheus::MetricType::Counter, std::move(labels)).counter.value = value;
}

void Families::Gauge(const Name& name, Labels labels, double value) {
  Add(name, prometheus::MetricType::Gauge, std::move(labels)).gauge.value = value;
}

void Families::Histogram(const Name& name, Labels labels, std::span<const double> edges,
                         std::span<const uint64_t> counts, double sum) {
  auto& histogram = Add(name, prometheus::MetricType::Histogram, std::move(labels)).histogram;
  histogram.sample_sum = sum;
  for (size_t bin = 0; bin <= edges.size(); ++bin) {
    histogram.sample_count += counts[bin];
    histogram.bucket.push_back(
        {histogram.sample_count,
         bin < edges.size() ? edges[bin] : std::numeric_limits<double>::infinity()});
  }
}

void Families::AddProcess() {
  Counter({"process_cpu_seconds_total", "User and system CPU time spent."}, {},
          static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  Gauge({"process_start_time_seconds", "When the process started, since 1970."}, {}, kStartTime);

  double virtual_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> virtual_pages >> resident_pages;
  const auto page_bytes = static_cast<double>(sysconf(_SC_PAGESIZE));
  Gauge({"process_virtual_memory_bytes", "Virtual memory size."}, {}, virtual_pages * page_bytes);
  Gauge({"process_resident_memory_bytes", "Resident memory size."}, {},
        resident_pages * page_bytes);

  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  Gauge({"process_open_fds", "Open file descriptors."}, {}, OpenFiles());
  Gauge({"process_max_fds", "The limit on open file descriptors."}, {}, files.rlim_cur);
}

}  // namespace tabserve::server
