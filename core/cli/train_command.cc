#include "tabserve/cli/train_command.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <thread>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/sha256.h"
#include "tabserve/base/status.h"
#include "tabserve/base/stopwatch.h"
#include "tabserve/base/text.h"
#include "tabserve/base/version.h"
#include "tabserve/cli/terminal.h"
#include "tabserve/report/starter_spec.h"
#include "tabserve/report/summary.h"
#include "tabserve/report/training/training_report.h"
#include "tabserve/train/checks/checks.h"
#include "tabserve/train/seal/build_facts.h"
#include "tabserve/train/seal/metadata.h"
#include "tabserve/train/seal/seal.h"
#include "tabserve/train/spec/load.h"

namespace tabserve::cli {
namespace {

namespace fs = std::filesystem;

bool NamesASpec(const TrainArguments& arguments) {
  const fs::path extension = fs::path(arguments.file).extension();
  if (extension == ".yaml" || extension == ".yml" || extension == ".json") return true;
  const bool is_table =
      extension == ".csv" || extension == ".tsv" || extension == ".gz" || arguments.file == "-";
  return !is_table && arguments.target.empty();
}

absl::StatusOr<std::unique_ptr<Training>> PrepareFrom(const TrainArguments& arguments) {
  TrainingRequest request{.overrides = arguments.overrides, .repository = arguments.models};
  spec::Spec& spec = request.spec;
  if (NamesASpec(arguments)) {
    ASSIGN_OR_RETURN(spec, LoadSpec(arguments.file));
  } else if (arguments.target.empty()) {
    return InputError("say which column of ", arguments.file, " to predict, with --target COLUMN.");
  } else {
    spec.set_name(ModelNameFrom(arguments.file));
    spec.mutable_data()->set_path(arguments.file);
  }
  if (!arguments.target.empty()) spec.set_target(arguments.target);
  if (!arguments.name.empty()) spec.set_name(arguments.name);
  if (!arguments.data.empty()) spec.mutable_data()->set_path(arguments.data);
  OverrideReading(arguments.reading, *spec.mutable_data());
  return Prepare(std::move(request));
}

// Runs of the same search on the same data find each other's results here.
absl::StatusOr<std::unique_ptr<Journal>> OpenJournal(const Training& training,
                                                     const std::string& models) {
  const Json plan = DescribePlan(training);
  const std::string key =
      Sha256Hex(absl::StrCat(ProductVersion(), JsonText(plan["spec"]), JsonText(plan["data"])));
  return Journal::Open(fs::path(models) / ".searches" /
                       absl::StrCat(training.spec.name(), "-", key.substr(0, 16)));
}

absl::StatusOr<Shard> ParseShard(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
  Shard shard;
  if (!absl::SimpleAtoi(parts.first, &shard.index) ||
      !absl::SimpleAtoi(parts.second, &shard.count) || shard.count == 0 ||
      shard.index > shard.count) {
    return InputError("--shard takes I/N, such as 2/8, and ", Quote(text),
                      " is not one of N shards.");
  }
  // Shards may be counted from 0, as Kubernetes does, or from 1.
  shard.index %= shard.count;
  return shard;
}

absl::Status CheckCanBeSharded(const Training& training) {
  if (training.search->can_be_sharded()) return absl::OkStatus();
  return InputError("only a grid or random search with no time budget can be split into shards.");
}

absl::Status RunShard(const TrainArguments& arguments) {
  ASSIGN_OR_RETURN(const Shard shard, ParseShard(arguments.shard));
  ASSIGN_OR_RETURN(const std::unique_ptr<Training> training, PrepareFrom(arguments));
  RETURN_IF_ERROR(CheckCanBeSharded(*training));
  ASSIGN_OR_RETURN(const std::unique_ptr<Journal> journal,
                   OpenJournal(*training, arguments.models));
  RETURN_IF_ERROR(
      training->search->Run(*training->validation, {.journal = journal.get(), .shard = shard})
          .status());
  if (arguments.json)
    return PrintJson({{"name", training->spec.name()}, {"shard", arguments.shard}});
  return Print(absl::StrCat(
      "Shard ", arguments.shard,
      " is done. When all are, run `tabserve merge` with the same arguments but --shard.\n"));
}

// Returns when every fit has a result or the time is up, which the merge itself then reports.
void AwaitShards(const Training& training, Journal& journal, int seconds) {
  const auto is_incomplete = [&] {
    const SearchControl control{.journal = &journal, .only_merges = true};
    return absl::IsFailedPrecondition(training.search->Run(*training.validation, control).status());
  };
  for (const Stopwatch waited; waited.seconds() < seconds && is_incomplete(); journal.Reread()) {
    const double pause = std::clamp(waited.seconds() / 10, 0.05, 10.0);
    std::this_thread::sleep_for(std::chrono::duration<double>(pause));
  }
}

absl::Status TrainAndSeal(const TrainArguments& arguments, bool only_merges) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Training> training, PrepareFrom(arguments));
  if (only_merges) RETURN_IF_ERROR(CheckCanBeSharded(*training));
  std::unique_ptr<Journal> journal;
  if (training->search->planned() > 1 || only_merges) {
    ASSIGN_OR_RETURN(journal, OpenJournal(*training, arguments.models));
    if (only_merges) {
      AwaitShards(*training, *journal, arguments.wait_seconds);
    } else if (journal->earlier_results() > 0) {
      PrintNotes({{absl::StrCat("resuming, with ", Counted(journal->earlier_results(), "fit"),
                                " done earlier.")}});
    }
  }
  ProgressBar bar;
  const absl::Status trained =
      Train(*training, {.journal = journal.get(),
                        .only_merges = only_merges,
                        .progress = [&](size_t done, size_t all) { bar.Update(done, all); }});
  bar.Clear();
  // A search that cannot succeed is not worth resuming, unlike one that the machine cut short.
  if (journal && absl::IsInvalidArgument(trained) && !only_merges) journal->Discard();
  RETURN_IF_ERROR(trained);
  RunChecks(*training);

  const SealingRequest sealing{
      arguments.models,
      NamesASpec(arguments) ? GitCommitOf(fs::absolute(arguments.file).parent_path()) : ""};
  ASSIGN_OR_RETURN(const Json metadata, Seal(*training, sealing, [&](const Json& facts) {
                     return TrainingReport(*training, facts);
                   }));
  if (journal) journal->Discard();
  return arguments.json ? PrintJson(metadata) : Print(Summary(metadata));
}

absl::Status DryRun(const TrainArguments& arguments) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Training> training, PrepareFrom(arguments));
  Json plan = DescribePlan(*training);
  plan["spec"] = SettingsJson(training->spec);
  if (arguments.json) return PrintJson(plan);
  return Print(absl::StrCat(YamlText(plan["spec"]), "\n", Summary(plan),
                            "\nThe spec is sound. Nothing was fitted or written.\n"));
}

}  // namespace

absl::Status RunTrain(const TrainArguments& arguments) {
  if (arguments.dry_run) return DryRun(arguments);
  return arguments.shard.empty() ? TrainAndSeal(arguments, /*only_merges=*/false)
                                 : RunShard(arguments);
}

absl::Status RunMerge(const TrainArguments& arguments) {
  return TrainAndSeal(arguments, /*only_merges=*/true);
}

absl::Status RunInit(const TrainArguments& arguments) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Training> training, PrepareFrom(arguments));
  return Print(StarterSpec(*training));
}

}  // namespace tabserve::cli
