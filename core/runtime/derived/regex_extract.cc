#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "re2/re2.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/derived/derived.h"

namespace tabserve {
namespace {

class Extractor {
 public:
  explicit Extractor(const std::string& pattern) : regex_(pattern, RE2::Quiet) {
    // RE2's range is for the start of a text, and a word boundary means something else there.
    const bool has_boundary =
        absl::StrContains(pattern, "\\b") || absl::StrContains(pattern, "\\B");
    std::string least, greatest;
    if (regex_.ok() && !has_boundary && regex_.PossibleMatchRange(&least, &greatest, 1) &&
        !least.empty() && !greatest.empty()) {
      first_bytes_.emplace(least[0], greatest[0]);
    }
  }

  const RE2& regex() const { return regex_; }

  // The result points into `text`, and is empty if there is no match.
  absl::string_view Extract(absl::string_view text) const {
    const int group = std::min(regex_.NumberOfCapturingGroups(), 1);
    re2::StringPiece found[2];
    const auto matches = [&](size_t start, RE2::Anchor anchor) {
      return regex_.Match({text.data(), text.size()}, start, text.size(), anchor, found, group + 1);
    };
    // A search takes three passes and a lock that threads fight over, while a match at a given
    // place takes one pass. So the first place where a match could start is tried alone.
    bool is_found = false;
    if (first_bytes_) {
      const auto may_start = [&](uint8_t byte) {
        return byte >= first_bytes_->first && byte <= first_bytes_->second;
      };
      const size_t start = std::ranges::find_if(text, may_start) - text.begin();
      if (start == text.size()) return {};
      is_found = matches(start, RE2::ANCHOR_START);
    }
    if (!is_found && !matches(0, RE2::UNANCHORED)) return {};
    return TrimSpaces({found[group].data(), found[group].size()});
  }

 private:
  RE2 regex_;
  // Every match starts with a byte in this range.
  std::optional<std::pair<uint8_t, uint8_t>> first_bytes_;
};

template <typename Out, typename Convert>
Kernel ExtractingKernel(std::shared_ptr<const Extractor> extractor, Convert convert) {
  return [extractor = std::move(extractor), convert](const Block& block) {
    std::ranges::transform(
        block.input<absl::string_view>(0), block.output<Out>(0).begin(),
        [&](absl::string_view text) { return convert(extractor->Extract(text)); });
  };
}

}  // namespace

absl::StatusOr<Schema> PlanRegexExtract(const fitted::RegexExtract& extract, const Schema& input,
                                        Plan& plan) {
  RETURN_IF_ERROR(CheckIndex("field", extract.field(), input.size()));
  const Field& source = input[extract.field()];
  RETURN_IF_ERROR(CheckKind(source, FieldKind::kText));
  const auto extractor = std::make_shared<const Extractor>(extract.pattern());
  if (!extractor->regex().ok()) {
    return InputError("the pattern ", Quote(extract.pattern()), " is not valid (",
                      Printable(extractor->regex().error(), 128),
                      "). Write it in RE2's syntax, which has no lookaround or backreferences.");
  }

  const FieldKind kind = extract.as_number() ? FieldKind::kNumber : FieldKind::kText;
  Field output = DerivedField(extract.output(), kind, {&source, 1});
  output.has_own_gaps = true;
  const auto to_number = [](absl::string_view text) {
    return ParseNumber(text).value_or(kMissingNumber);
  };
  const auto to_text = [](absl::string_view text) { return text; };
  Kernel kernel = extract.as_number() ? ExtractingKernel<double>(extractor, to_number)
                                      : ExtractingKernel<absl::string_view>(extractor, to_text);
  constexpr double kNanosecondsPerRow = 200;
  Schema fields = input;
  fields.push_back(plan.Add({&source, 1}, {output}, std::move(kernel), kNanosecondsPerRow).front());
  return fields;
}

}  // namespace tabserve
