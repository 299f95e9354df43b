#include <algorithm>
#include <memory>

#include "re2/re2.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/runtime/derived/derived.h"

namespace tabserve {
namespace {

// The result points into `text`, and is empty if there is no match.
absl::string_view Extract(const RE2& regex, absl::string_view text) {
  const int group = std::min(regex.NumberOfCapturingGroups(), 1);
  re2::StringPiece found[2];
  if (!regex.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, found, group + 1)) {
    return {};
  }
  return TrimSpaces({found[group].data(), found[group].size()});
}

template <typename Out, typename Convert>
Kernel ExtractingKernel(std::shared_ptr<const RE2> regex, Convert convert) {
  return [regex = std::move(regex), convert](const Block& block) {
    std::ranges::transform(block.input<absl::string_view>(0), block.output<Out>(0).begin(),
                           [&](absl::string_view text) { return convert(Extract(*regex, text)); });
  };
}

}  // namespace

absl::StatusOr<Schema> PlanRegexExtract(const fitted::RegexExtract& extract, const Schema& input,
                                        Plan& plan) {
  RETURN_IF_ERROR(CheckIndex("field", extract.field(), input.size()));
  const Field& source = input[extract.field()];
  RETURN_IF_ERROR(CheckKind(source, FieldKind::kText));
  const auto regex = std::make_shared<const RE2>(extract.pattern(), RE2::Quiet);
  if (!regex->ok()) {
    return InputError("the pattern ", Quote(extract.pattern()), " is not valid (",
                      Printable(regex->error(), 128),
                      "). Write it in RE2's syntax, which has no lookaround or backreferences.");
  }

  const FieldKind kind = extract.as_number() ? FieldKind::kNumber : FieldKind::kText;
  Field output = DerivedField(extract.output(), kind, {&source, 1});
  output.has_own_gaps = true;
  const auto to_number = [](absl::string_view text) {
    return ParseNumber(text).value_or(kMissingNumber);
  };
  const auto to_text = [](absl::string_view text) { return text; };
  Kernel kernel = extract.as_number() ? ExtractingKernel<double>(regex, to_number)
                                      : ExtractingKernel<absl::string_view>(regex, to_text);
  constexpr double kNanosecondsPerRow = 300;
  Schema fields = input;
  fields.push_back(plan.Add({&source, 1}, {output}, std::move(kernel), kNanosecondsPerRow).front());
  return fields;
}

}  // namespace tabserve
