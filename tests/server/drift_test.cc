#include "tabserve/server/metrics/drift.h"

#include "absl/strings/str_cat.h"

#include "tabserve/v1/fitted/contract.pb.h"
#include "tabserve/v1/fitted/profile.pb.h"
#include "tests/support/status_matchers.h"

namespace tabserve::testing {
namespace {

using server::Clock;
using server::DriftWindow;

// The milliseconds that heavy traffic takes to replace every row that the window remembers.
int MillisecondsToForget(int columns) {
  constexpr size_t kWindowRows = 400;
  fitted::Contract stored;
  fitted::Profile profile;
  for (int column = 0; column < columns; ++column) {
    stored.add_columns()->set_name(absl::StrCat("x", column));
    stored.mutable_columns(column)->set_type(fitted::Column::NUMBER);
    fitted::Profile::Column& bins = *profile.add_columns();
    bins.add_edges(0);
    for (const int count : {1, 0, 0, 0}) bins.add_counts(count);
  }
  const Contract contract = ValueOrThrow(Contract::Create(stored));
  const auto window = ValueOrThrow(DriftWindow::Create(profile, contract, kWindowRows));
  const auto batch_of = [&](double value) {
    Batch batch;
    batch.Reset(contract, kWindowRows);
    for (int i = 0; i < columns; ++i) std::fill_n(batch.NumbersOf(i), kWindowRows, value);
    return batch;
  };

  const Clock::time_point start = Clock::now();
  const Batch shifted = batch_of(1);
  for (int i = 0; i < 10; ++i) window->Observe(shifted, start);
  const Batch usual = batch_of(0);
  int milliseconds = 0;
  while (window->Stability().at(0) > 0 && milliseconds < 10'000) {
    milliseconds += 5;
    window->Observe(usual, start + std::chrono::milliseconds(milliseconds));
  }
  return milliseconds;
}

TEST(DriftWindow, CountsAtMostSoManyRowsAndCellsASecond) {
  EXPECT_NEAR(MillisecondsToForget(2), 1000.0 * 400 / DriftWindow::kRowsPerSecond, 10);
  EXPECT_NEAR(MillisecondsToForget(500), 1000.0 * 400 * 500 / DriftWindow::kCellsPerSecond, 10);
}

}  // namespace
}  // namespace tabserve::testing
