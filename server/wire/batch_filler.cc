#include "tabserve/server/wire/batch_filler.h"

#include "tabserve/server/wire/fields.h"

namespace tabserve::server {

absl::Status BatchFiller::Fill(const Job& job, Batch& batch) {
  return CatchMalformed(
      [&] { return job.request.columns.empty() ? FillRows(job, batch) : FillColumns(job, batch); });
}

}  // namespace tabserve::server
