#include "tabserve/train/automatic/names.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"

#include "tabserve/base/text.h"

namespace tabserve {
namespace {

// "CustomerID" and "customer_id" both become " customer id ".
std::string WordsOf(std::string name) {
  static const LazyRE2 kHump = {"([a-z])([A-Z])"};
  static const LazyRE2 kGap = {"[^a-z0-9]+"};
  RE2::GlobalReplace(&name, *kHump, "\\1 \\2");
  name = absl::StrCat(" ", FoldCase(name), " ");
  RE2::GlobalReplace(&name, *kGap, " ");
  return name;
}

// In the order of NameHint.
const LazyRE2 kPatterns[] = {
    {"[^a-z](id|uuid|guid) $"},
    {"^ id | (id|uuid|guid) $| (subject|patient|participant|person|customer|client|user|member|"
     "account|household|device|session) ?(id|no|nr|num|number|code|key|name)? $"},
    {" (no|nr|num|number|code|key|index|row|serial) $"},
    {" (timestamp|datetime|date) $"},
    {" (t|ts|time|epoch|period|step|year|quarter|month|week|day|hour) "},
    {"birth| (dob|born) "},
};

}  // namespace

bool NameSuggests(absl::string_view name, NameHint hint) {
  return RE2::PartialMatch(WordsOf(std::string(name)), *kPatterns[static_cast<int>(hint)]);
}

}  // namespace tabserve
