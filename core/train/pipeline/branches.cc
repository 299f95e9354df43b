#include "tabserve/train/pipeline/branches.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {
namespace {

using spec::Branch;

Branch::Selector SelectorFor(FieldKind kind) {
  switch (kind) {
    case FieldKind::kCategory:
      return Branch::CATEGORY;
    case FieldKind::kText:
      return Branch::TEXT;
    case FieldKind::kDatetime:
      return Branch::DATETIME;
    default:
      return Branch::NUMBER;
  }
}

absl::StatusOr<std::vector<int>> NamedFields(const Branch& branch, const Schema& input) {
  if (branch.columns().empty() && !branch.has_select()) {
    return InputError("it takes no columns. Give it 'columns' or 'select'.");
  }
  absl::flat_hash_map<absl::string_view, int> positions;
  for (int position = 0; position < input.size(); ++position)
    positions.emplace(input[position].name, position);
  std::vector<int> fields;
  for (const std::string& name : branch.columns()) {
    const auto found = positions.find(NormalizeText(name));
    if (found == positions.end()) {
      const std::vector<std::string> names = FieldNames(input);
      return InputError("no column ", Quote(name), " reaches it.", DidYouMean(name, names),
                        " The columns here are ", QuoteList(names, 20),
                        ". The target and dropped columns never do.");
    }
    if (std::ranges::count(fields, found->second) > 0)
      return InputError("it names ", Quote(name), " twice.");
    fields.push_back(found->second);
  }
  return fields;
}

}  // namespace

absl::StatusOr<std::vector<std::vector<int>>> AssignFields(
    const spec::ColumnTransformer& transformer, const Schema& input, const Task& task) {
  std::vector<std::vector<int>> assigned;
  std::vector<bool> is_spoken_for;
  for (const Field& field : input)
    is_spoken_for.push_back(std::ranges::count(task.reserved_columns, field.name) > 0);
  std::vector<int> selectors;
  for (const Branch& branch : transformer.branches()) {
    ASSIGN_OR_RETURN(assigned.emplace_back(), Within(absl::StrCat("branch ", Quote(branch.name())),
                                                     NamedFields(branch, input)));
    for (const int position : assigned.back()) is_spoken_for[position] = true;
    selectors.push_back(branch.has_select() ? branch.select() : 0);
  }
  for (int position = 0; position < input.size(); ++position) {
    if (is_spoken_for[position]) continue;
    int wanted = SelectorFor(input[position].kind);
    if (std::ranges::count(selectors, wanted) == 0) wanted = Branch::REMAINDER;
    for (size_t branch = 0; branch < selectors.size(); ++branch) {
      if (selectors[branch] == wanted) assigned[branch].push_back(position);
    }
  }
  return assigned;
}

std::string JoinPath(const std::string& outer, const std::string& inner) {
  return absl::StrCat(outer, outer.empty() || inner.empty() ? "" : "__", inner);
}

std::string PrefixOf(const Branch& branch) {
  return branch.name().empty() ? "" : branch.name() + "__";
}

}  // namespace tabserve
