#include "tabserve/train/spec/load.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/spec/bind.h"
#include "tabserve/train/spec/steps.h"
#include "tabserve/train/spec/yaml.h"

namespace tabserve {
namespace {

void ForgetLines(spec::Node& node) {
  node.clear_line();
  for (spec::Node& item : *node.mutable_items()) ForgetLines(item);
  for (spec::Node::Entry& entry : *node.mutable_entries()) {
    entry.clear_line();
    ForgetLines(*entry.mutable_value());
  }
}

absl::Status Assign(absl::string_view assignment, spec::Spec& spec) {
  const size_t equals = assignment.find('=');
  if (equals == absl::string_view::npos) return InputError("write it as PATH=VALUE.");
  absl::string_view path = assignment.substr(0, equals);
  const absl::string_view text = assignment.substr(equals + 1);
  // Values such as `?`, `>50K` and `,` are not YAML, and mean just what they say.
  const bool is_yaml =
      text.empty() || absl::ascii_isalnum(text[0]) || text.find_first_of("[{'\"~") == 0;
  ASSIGN_OR_RETURN(spec::Node value, is_yaml ? ParseYaml(text) : PlainNode(text));
  ForgetLines(value);
  if (OverridesAStep(assignment)) {
    absl::ConsumePrefix(&path, "pipeline.");
    return SetStepPath(path, value, *spec.mutable_pipeline());
  }
  RETURN_IF_ERROR(SetFieldPath(path, value, "the spec", spec));
  return NameSteps(*spec.mutable_pipeline());
}

}  // namespace

absl::StatusOr<spec::Spec> ParseSpec(absl::string_view yaml) {
  ASSIGN_OR_RETURN(const spec::Node root, ParseYaml(yaml));
  if (root.shape() != spec::Node::MAP) {
    return InputError(
        "a spec is a YAML map with keys such as 'data' and 'target'. To train on a "
        "table with no spec, add --target COLUMN.");
  }
  spec::Spec spec;
  RETURN_IF_ERROR(BindMessage(root, "the spec", spec));
  RETURN_IF_ERROR(NameSteps(*spec.mutable_pipeline()));
  return spec;
}

absl::StatusOr<spec::Spec> LoadSpec(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string yaml, ReadFile(path, kMaxSpecBytes));
  ASSIGN_OR_RETURN(spec::Spec spec, Within(path, ParseSpec(yaml)));
  const auto beside_spec = [&](std::string& file) {
    if (file != "-") file = (std::filesystem::path(path).parent_path() / file).string();
  };
  if (spec.data().has_path()) beside_spec(*spec.mutable_data()->mutable_path());
  if (spec.holdout().has_path()) beside_spec(*spec.mutable_holdout()->mutable_path());
  if (!spec.has_name()) spec.set_name(ModelNameFrom(path));
  return spec;
}

absl::Status ApplyOverride(absl::string_view assignment, spec::Spec& spec) {
  return Within(absl::StrCat("--set ", Printable(assignment)), Assign(assignment, spec));
}

bool OverridesAStep(absl::string_view assignment) {
  const absl::string_view path = assignment.substr(0, assignment.find('='));
  const std::string first(path.substr(0, std::min(path.find('.'), path.find("__"))));
  if (first == "pipeline") return first != path;
  if (spec::Spec::descriptor()->FindFieldByName(first) != nullptr) return false;
  // A misspelt key is better answered with the nearest key than with the names of the steps.
  return path.find("__") != absl::string_view::npos ||
         AdviceOnKey(*spec::Spec::descriptor(), first).empty();
}

std::string ModelNameFrom(const std::string& path) {
  std::filesystem::path file = std::filesystem::path(path).filename();
  if (file.extension() == ".gz") file = file.stem();
  std::string name = file.stem();
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '-'; }, '_');
  name.erase(name.begin(), std::ranges::find_if(name, absl::ascii_isalnum));
  return name.empty() ? "model" : name.substr(0, 63);
}

csv::Options ReadingOptions(const spec::Data& data) {
  csv::Options options{.delimiter = data.delimiter(),
                       .decimal = data.decimal(),
                       .encoding = data.encoding(),
                       .no_header = data.no_header(),
                       .header = data.header(),
                       .missing = {data.missing().begin(), data.missing().end()}};
  if (data.has_date_order()) options.day_first = data.date_order() == spec::Data::DAY_FIRST;
  if (data.has_last_row()) options.keep_last_row = data.last_row() == spec::Data::KEEP;
  if (data.has_max_columns()) options.max_columns = data.max_columns();
  if (data.has_max_cell_bytes()) options.max_cell_bytes = data.max_cell_bytes();
  if (data.has_max_table_bytes()) options.max_table_bytes = data.max_table_bytes();
  return options;
}

void OverrideReading(const csv::Options& options, spec::Data& data) {
  const csv::Options defaults;
  if (!options.delimiter.empty()) data.set_delimiter(options.delimiter);
  if (!options.decimal.empty()) data.set_decimal(options.decimal);
  if (options.encoding != defaults.encoding) data.set_encoding(options.encoding);
  if (options.no_header) data.set_no_header(true);
  if (options.header) data.set_header(true);
  if (!options.missing.empty()) {
    data.mutable_missing()->Assign(options.missing.begin(), options.missing.end());
  }
  if (options.day_first) {
    data.set_date_order(*options.day_first ? spec::Data::DAY_FIRST : spec::Data::MONTH_FIRST);
  }
  if (options.keep_last_row)
    data.set_last_row(*options.keep_last_row ? spec::Data::KEEP : spec::Data::DROP);
  const auto differs = [&](size_t csv::Options::* limit) {
    return options.*limit != defaults.*limit;
  };
  if (differs(&csv::Options::max_columns))
    data.set_max_columns(static_cast<int64_t>(options.max_columns));
  if (differs(&csv::Options::max_cell_bytes))
    data.set_max_cell_bytes(static_cast<int64_t>(options.max_cell_bytes));
  if (differs(&csv::Options::max_table_bytes))
    data.set_max_table_bytes(static_cast<int64_t>(options.max_table_bytes));
}

}  // namespace tabserve
