#include "tabserve/train/spec/steps.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/train/spec/bind.h"
#include "tabserve/train/spec/yaml.h"

namespace tabserve {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

struct PathParts {
  absl::string_view first;
  absl::string_view rest;
};

PathParts SplitPath(absl::string_view path) {
  const size_t end = std::min({path.find("__"), path.find('.'), path.size()});
  absl::string_view rest = path.substr(end);
  if (!absl::ConsumePrefix(&rest, "__")) absl::ConsumePrefix(&rest, ".");
  return {path.substr(0, end), rest};
}

const FieldDescriptor* KindField(const spec::Step& step) {
  const bool has_kind = step.kind_case() != spec::Step::KIND_NOT_SET;
  return spec::Step::descriptor()->FindFieldByNumber(has_kind ? step.kind_case()
                                                              : spec::Step::kPassthrough);
}

absl::Status Claim(const std::string& name, std::set<std::string>& taken) {
  if (name.empty() || SplitPath(name).first != name) {
    return InputError("the name ", Quote(name),
                      " cannot be part of a path. Give a step or branch "
                      "a name with no '.' or '__' in it.");
  }
  if (taken.insert(name).second) return absl::OkStatus();
  return InputError("two steps or branches side by side are named ", Quote(name), ". Rename one.");
}

absl::Status NameInnerSteps(spec::Step& step) {
  if (step.has_pipeline()) return NameSteps(*step.mutable_pipeline()->mutable_steps());
  if (!step.has_column_transformer()) return absl::OkStatus();
  std::set<std::string> taken;
  for (spec::Branch& branch : *step.mutable_column_transformer()->mutable_branches()) {
    RETURN_IF_ERROR(Claim(branch.name(), taken));
    RETURN_IF_ERROR(NameSteps(*branch.mutable_steps()));
  }
  return absl::OkStatus();
}

template <typename Named>
absl::StatusOr<Named*> FindNamed(absl::string_view name, absl::string_view noun, int line,
                                 google::protobuf::RepeatedPtrField<Named>& all) {
  std::vector<std::string> names;
  for (Named& one : all) {
    if (one.name() == name) return &one;
    names.push_back(one.name());
  }
  return ErrorOnLine(line, absl::StrCat("no ", noun, " is named ", Quote(name), ".",
                                        DidYouMean(name, names), " The names here are ",
                                        names.empty() ? "none" : QuoteList(names, 20), "."));
}

absl::Status SetInStep(absl::string_view path, const spec::Node& value, spec::Step& step) {
  if (path.empty()) {
    const std::string name = step.name();
    step.Clear();
    RETURN_IF_ERROR(BindMessage(value, "a step", step));
    step.set_name(name);
    return NameInnerSteps(step);
  }
  if (step.has_pipeline())
    return SetStepPath(path, value, *step.mutable_pipeline()->mutable_steps());
  if (!step.has_column_transformer()) {
    return SetFieldPath(path, value, KindOf(step),
                        *step.GetReflection()->MutableMessage(&step, KindField(step)));
  }
  const auto [name, rest] = SplitPath(path);
  ASSIGN_OR_RETURN(spec::Branch* const branch,
                   FindNamed(name, "branch", value.line(),
                             *step.mutable_column_transformer()->mutable_branches()));
  if (rest != "columns" && rest != "select" && rest != "steps" && !rest.empty()) {
    return SetStepPath(rest, value, *branch->mutable_steps());
  }
  RETURN_IF_ERROR(SetFieldPath(rest.empty() ? "steps" : rest, value, "a branch", *branch));
  return NameSteps(*branch->mutable_steps());
}

}  // namespace

std::string KindOf(const spec::Step& step) { return std::string(KindField(step)->name()); }

const Message& SettingsOf(const spec::Step& step) {
  return step.GetReflection()->GetMessage(step, KindField(step));
}

absl::Status NameSteps(Steps& steps) {
  std::set<std::string> taken;
  for (const spec::Step& step : steps) {
    if (step.has_name()) RETURN_IF_ERROR(Claim(step.name(), taken));
  }
  for (spec::Step& step : steps) {
    for (int repeat = 1; !step.has_name(); ++repeat) {
      const std::string name = repeat == 1 ? KindOf(step) : absl::StrCat(KindOf(step), "_", repeat);
      if (taken.insert(name).second) step.set_name(name);
    }
    RETURN_IF_ERROR(NameInnerSteps(step));
  }
  return absl::OkStatus();
}

absl::Status SetStepPath(absl::string_view path, const spec::Node& value, Steps& steps) {
  const auto [name, rest] = SplitPath(path);
  absl::StatusOr<spec::Step*> step = FindNamed(name, "step", value.line(), steps);
  if (!step.ok() && name == "model" && !steps.empty()) step = &*steps.rbegin();
  RETURN_IF_ERROR(step.status());
  return SetInStep(rest, value, **step);
}

absl::Status SetFieldPath(absl::string_view path, const spec::Node& value, absl::string_view what,
                          Message& message) {
  const auto& type = *message.GetDescriptor();
  if (&type == spec::Step::descriptor()) {
    return SetInStep(path, value, static_cast<spec::Step&>(message));
  }
  // These keys are users' names, which may hold dots and underscores themselves.
  for (int i = 0; IsWrittenByShape(type) && i < type.field_count(); ++i) {
    if (IsWrittenAsMap(*type.field(i))) return BindEntry(path, value, *type.field(i), message);
  }
  const auto [key, rest] = SplitPath(path);
  ASSIGN_OR_RETURN(const FieldDescriptor* field, FindSetting(type, key, what, value.line()));
  if (rest.empty()) return BindField(value, *field, message);
  if (IsWrittenAsMap(*field)) return BindEntry(rest, value, *field, message);
  if (field->is_repeated() || field->message_type() == nullptr ||
      field->message_type() == spec::Node::descriptor()) {
    return ErrorOnLine(value.line(), absl::StrCat(Quote(key), " has no part ", Quote(rest),
                                                  ". Set it as a whole."));
  }
  return SetFieldPath(rest, value, key, *message.GetReflection()->MutableMessage(&message, field));
}

}  // namespace tabserve
