// Between the library's types and the protocol's messages. Callers need none of this.
#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "grpcpp/support/status.h"

#include "tabserve/client/predictions.h"
#include "tabserve/client/request.h"
#include "tabserve/v1/prediction.pb.h"

namespace tabserve::client {

absl::Status FromGrpc(const grpc::Status& status);

// OK if the message holds a response.
absl::Status StatusOf(const v1::PredictStreamResponse& message);

// A message with everything but the rows.
v1::PredictRequest StartMessage(const Request& request);

// The rows that a response accounts for, answered or refused.
size_t RowsIn(const v1::PredictResponse& response);

// Joins the responses to the consecutive parts of a table. Trusts none of their sizes.
class PredictionsBuilder {
 public:
  absl::Status Add(v1::PredictResponse part);
  Predictions Finish() &&;

 private:
  absl::Status CheckShape(const v1::PredictResponse& part) const;
  void AddWarning(const v1::Warning& warning);

  bool is_empty_ = true;
  // Until Finish, refused rows have no place in it.
  Predictions whole_;
  // In whole_.warnings, by column and reason.
  absl::flat_hash_map<std::pair<std::string, std::string>, size_t> warning_positions_;
};

}  // namespace tabserve::client
