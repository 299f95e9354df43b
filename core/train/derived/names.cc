#include "tabserve/train/derived/names.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {

absl::StatusOr<int> FindField(absl::string_view name, const Schema& fields) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  if (found != fields.end()) return found - fields.begin();
  const std::vector<std::string> names = FieldNames(fields);
  return InputError(Quote(name), " is not among this step's columns, which are ", QuoteList(names),
                    ".", DidYouMean(name, names),
                    " The target and the columns under 'drop' reach no step.");
}

absl::StatusOr<int> FindField(absl::string_view name, FieldKind kind, const Schema& fields) {
  ASSIGN_OR_RETURN(const int position, FindField(name, fields));
  if (fields[position].kind == kind) return position;
  return InputError(Quote(name), " is a ", FieldKindName(fields[position].kind),
                    " column, but this step reads a ", FieldKindName(kind),
                    " column. Say so in the spec, as in types: {", Printable(name), ": ",
                    FieldKindName(kind), "}.");
}

absl::Status CheckNewNames(const Schema& fields, size_t old_count) {
  absl::flat_hash_set<absl::string_view> names;
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string& name = fields[i].name;
    const bool is_new = names.insert(name).second;
    if (i < old_count || (is_new && !name.empty())) continue;
    if (name.empty()) return InputError("a new column needs a name.");
    return InputError("there is a column named ", Quote(name),
                      " already. Give the new one another name.");
  }
  return absl::OkStatus();
}

}  // namespace tabserve
