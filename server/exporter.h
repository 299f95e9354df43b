#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"

#include "tabserve/server/metrics/counters.h"
#include "tabserve/server/models/catalog.h"

namespace prometheus {
class Collectable;
class Exposer;
}  // namespace prometheus

namespace tabserve::server {

// Serves /metrics, for the rest of the process's life. docs/metrics.md lists the series.
class Exporter {
 public:
  // `unrouted` counts the requests that reached no model. Both must outlive the exporter.
  static absl::StatusOr<std::unique_ptr<Exporter>> Start(const std::string& address,
                                                         const LiveCatalog& catalog,
                                                         const Counters& unrouted);
  ~Exporter();

  int port() const;

 private:
  std::shared_ptr<prometheus::Collectable> collector_;
  std::unique_ptr<prometheus::Exposer> exposer_;
};

}  // namespace tabserve::server
