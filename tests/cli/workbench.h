#pragma once

#include <map>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "nlohmann/json.hpp"

#include "tests/support/process.h"

namespace tabserve::testing {

using Json = nlohmann::json;
using Arguments = std::vector<std::string>;

// A folder with a table, data.csv, in which to run the `tabserve` command as a user would. Specs
// are given without their name, data and target, which are "m", that table and its column y.
class Workbench : public ::testing::Test {
 protected:
  // Columns id, x1, x2 (with gaps), city, shop (30 groups), day (ascending), w, and y: "no" or
  // "yes".
  static std::string MakeTable(size_t rows, uint64_t seed = 1);
  // Imputes, scales and encodes x1, x2 and city, for a step named `model`.
  static std::string PipelineFor(const std::string& model);

  void SetUp() override { WriteData(MakeTable(300)); }
  void WriteData(const std::string& text) const { folder_.Write("data.csv", text); }

  // The arguments of `tabserve COMMAND` for a spec, which this writes.
  Arguments ArgumentsFor(const std::string& command, const std::string& spec,
                         const Arguments& more = {}) const;
  // Returns the metadata. Throws unless training succeeds.
  Json Train(const std::string& spec, Arguments more = {}) const;
  // Returns the message. Throws unless training is refused as the user's fault with nothing
  // written.
  std::string Refusal(const std::string& spec, const Arguments& more = {}) const;

  std::string data() const { return folder_ / "data.csv"; }
  std::string models() const { return folder_ / "models"; }

  const TempFolder folder_;
};

// What the command printed. Throws unless it succeeded.
std::string Output(const Arguments& arguments, const std::string& input = "");

// A file that stands beside a version's artifact.
std::string FileOf(const Json& metadata, const std::string& name);

// The columns of a table with no quoted cells, by name.
std::map<std::string, std::vector<std::string>> ColumnsOf(const std::string& csv);

}  // namespace tabserve::testing
