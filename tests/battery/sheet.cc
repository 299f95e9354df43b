#include "tests/battery/sheet.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

#include "tabserve/base/random.h"

namespace tabserve::testing {
namespace {

std::string TargetOf(Target target, double signal) {
  if (target == Target::kNumber) return absl::StrFormat("%.3f", signal);
  if (target == Target::kBinary) return signal > 1.8 ? "yes" : "no";
  return signal > 2.2 ? "high" : signal > 0.3 ? "middle" : "low";
}

}  // namespace

Sheet MakeSheet(const Listed& listed, size_t rows, uint64_t seed) {
  const char* const colors[] = {"red", "green", "blue"};
  const char* const cities[] = {"Oslo", "Lima", "Zürich", "Ningbo", "Accra"};
  const char* const titles[] = {"Mr", "Ms", "Dr"};
  Random random(seed);
  Sheet sheet;
  for (size_t row = 0; row < rows; ++row) {
    const double a = random.Normal();
    const double b = random.Normal();
    const int count = random.Below(5);
    const int color = random.Below(3);
    const auto city = static_cast<int>(5 * random.Uniform() * random.Uniform());
    const double signal = a - 0.7 * b + 0.3 * count + 0.5 * color + 0.5 * random.Normal();
    sheet["y"].push_back(TargetOf(listed.target, signal));
    sheet["count"].push_back(std::to_string(count));
    sheet["color"].emplace_back(colors[color]);
    sheet["city"].emplace_back(cities[city]);
    if (listed.input == Input::kCategories) continue;
    sheet["a"].push_back(absl::StrFormat("%.4f", std::exp(a / 3)));
    sheet["b"].push_back(absl::StrFormat("%.4f", 3 * std::exp(b / 4)));
    if (listed.input != Input::kRaw) continue;
    sheet["name"].push_back(absl::StrFormat("%s. Number %d", titles[color], row));
    sheet["when"].push_back(
        absl::StrFormat("2024-%02d-%02dT%02d:30:00Z", 1 + count, 1 + row % 28, row % 24));
  }
  return sheet;
}

Sheet WithGaps(Sheet sheet) {
  Random random(1);
  for (auto& [name, cells] : sheet) {
    for (size_t row = 0; row < cells.size() && name != "y"; ++row) {
      if (row == 0 || random.Uniform() < 0.06) cells[row].clear();
    }
  }
  return sheet;
}

Sheet WithSurprises(Sheet sheet) {
  const std::map<std::string, std::string> surprises = {
      {"a", "250"}, {"count", "17"}, {"city", "Kyoto"}, {"color", "mauve"}, {"name", "Rev. New"}};
  size_t first = 0;
  for (const auto& [name, surprise] : surprises) {
    if (!sheet.contains(name)) continue;
    for (size_t row = ++first; row < sheet[name].size(); row += 11) sheet[name][row] = surprise;
  }
  return sheet;
}

std::string ToCsv(const Sheet& sheet) {
  std::vector<std::vector<std::string>> lines(1 + sheet.begin()->second.size());
  for (const auto& [name, cells] : sheet) {
    lines[0].push_back(name);
    for (size_t row = 0; row < cells.size(); ++row) lines[row + 1].push_back(cells[row]);
  }
  std::string csv;
  for (const auto& line : lines) csv += absl::StrJoin(line, ",") + "\n";
  return csv;
}

Sheet FromCsv(const std::string& csv) {
  const std::vector<std::string> lines = absl::StrSplit(csv, '\n', absl::SkipEmpty());
  const std::vector<std::string> names = absl::StrSplit(lines.at(0), ',');
  Sheet sheet;
  for (size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string> cells = absl::StrSplit(lines[line], ',');
    for (size_t i = 0; i < names.size(); ++i) sheet[names[i]].push_back(cells.at(i));
  }
  return sheet;
}

}  // namespace tabserve::testing
