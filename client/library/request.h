#pragma once

#include <cstdint>
#include <string>

namespace tabserve::client {

// Who is to answer a table, and how.
struct Request {
  std::string model;
  // 0 leaves the choice to the model's routing.
  int64_t version = 0;
  // Comes back with the answers. Requests with one id take the same side of a canary.
  std::string id;
  // Answer the good rows and list the others, instead of refusing them all.
  bool partial = false;
};

}  // namespace tabserve::client
