// Every command's flags. They are all here because the parser's header is slow to compile.
#include "tabserve/cli/command_line.h"

#include <algorithm>
#include <functional>
#include <new>
#include <string>
#include <vector>

#include "CLI/CLI.hpp"
#include "absl/strings/strip.h"

#include "tabserve/base/files.h"
#include "tabserve/base/help.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/base/version.h"
#include "tabserve/cli/import_command.h"
#include "tabserve/cli/model_commands.h"
#include "tabserve/cli/profile_command.h"
#include "tabserve/cli/train_command.h"
#include "tabserve/cli/version_commands.h"
#include "tabserve/csv/flags.h"
#include "tabserve/repository/layout.h"
#include "tabserve/train/parallel.h"

namespace tabserve::cli {
namespace {

absl::Status UnknownCommandError(const CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  return InputError(Quote(word), " is not a command.",
                    word == "serve" ? " The server is a program of its own, tabserve-server."
                                    : DidYouMean(word, names),
                    " See tabserve --help.");
}

std::string DescribeStrayWord(const CLI::App& command, const std::string& word) {
  if (!word.starts_with("-")) return Quote(word) + " is one argument too many.";
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) flags.push_back(option->get_name());
  return absl::StrCat(Quote(word), " is not an option of ", command.get_name(), ".",
                      DidYouMean(word, flags));
}

// The parser reports what is missing before what it did not know, though that is often the cause.
absl::Status UsageError(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<std::string> strays = app.remaining(/*recurse=*/true);
  if (app.get_subcommands().empty()) {
    return strays.empty() ? InputError(error.what()) : UnknownCommandError(app, strays[0]);
  }
  const CLI::App& command = *app.get_subcommands().front();
  const auto flag = std::ranges::find_if(strays, [](auto& word) { return word.starts_with("-"); });
  return InputError(strays.empty()
                        ? Printable(error.what(), 400) + "."
                        : DescribeStrayWord(command, flag == strays.end() ? strays[0] : *flag),
                    " See tabserve ", command.get_name(), " --help.\n", command.get_footer());
}

// The server knows a model by its name, so that is what people try here too.
std::string CheckIsNotABareName(const std::string& model) {
  const std::string folder = "models/" + model;
  if (model.empty() || PathExists(model) || !PathExists(folder)) return "";
  return absl::StrCat(Quote(model), " is a name. Give the model's folder, ",
                      Printable(folder, 200));
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", std::string("tabserve ") + ProductVersion());
    app_.require_subcommand(1);
    app_.footer("Start with:  tabserve train DATA.csv --target COLUMN");
    AddTrainingCommands();
    AddImportCommand();
    AddProfileCommand();
    AddModelCommands();
    AddVersionCommands();
  }

  int Run(int argc, char** argv) {
    if (argc == 1) return app_.exit(CLI::CallForHelp()) + 2;
    std::vector<std::string> words(argv + 1, argv + argc);
    if (words[0] == "help") {
      words.erase(words.begin());
      words.emplace_back("--help");
    }
    try {
      app_.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
      return error.get_exit_code() == 0 ? app_.exit(error)
                                        : ReportExit("tabserve", UsageError(app_, error));
    }
    absl::Status status;
    try {
      WithThreads(threads_, [&] { status = chosen_(); });
    } catch (const std::bad_alloc&) {
      status = absl::ResourceExhaustedError(
          "out of memory. Use fewer --threads, fewer rows or fewer features.");
    } catch (const std::exception& error) {
      status = absl::InternalError(error.what());
    }
    return ReportExit("tabserve", status);
  }

 private:
  template <typename Arguments>
  CLI::App& Add(const char* name, const char* purpose, const char* example,
                absl::Status (*run)(const Arguments&), const Arguments& arguments) {
    CLI::App& command = AddSubcommand(app_, name, purpose, example);
    command.callback(
        [this, run, &arguments] { chosen_ = [run, &arguments] { return run(arguments); }; });
    return command;
  }

  void AddTableFlags(CLI::App& command, csv::Options& reading) {
    command.add_option("--threads", threads_, "Threads to use (default: as the CPU quota allows)")
        ->type_name("N")
        ->check(CLI::Range(1, 4096).description(""));
    csv::AddReadingFlags(command, reading);
  }

  static void AddJson(CLI::App& command, bool& json) {
    command.add_flag("--json", json, "Print one JSON object");
  }

  static void AddRepeatable(CLI::App& command, const char* flag, std::vector<std::string>& values,
                            const char* type, const char* help) {
    command
        .add_option_function<std::string>(
            flag, [&values](const std::string& value) { values.push_back(value); }, help)
        ->type_name(type)
        ->trigger_on_parse();
  }

  void AddTrainingCommands() {
    CLI::App& train = Add("train", "Fit a pipeline and write it as a new version",
                          "churn.csv --target Churn\n"
                          "  tabserve train churn.csv --target Churn --set model=random_forest "
                          "--set 'drop=[id, zip]'\n"
                          "  tabserve train churn.yaml --set model__C=0.1",
                          RunTrain, train_);
    CLI::App& merge =
        Add("merge", "Finish a search that was run in shards", "churn.yaml", RunMerge, train_);
    CLI::App& init = Add("init", "Print a commented spec to start from",
                         "churn.csv --target Churn > churn.yaml", RunInit, train_);
    for (CLI::App* command : {&train, &merge, &init}) {
      command
          ->add_option("FILE", train_.file,
                       command == &init ? "A table" : "A spec, or a table with --target")
          ->required();
      command->add_option("--target", train_.target, "The column to predict")
          ->type_name("COLUMN")
          ->required(command == &init);
      command->add_option("--name", train_.name,
                          "The model's name (default: the spec's, or the file's)");
      AddRepeatable(*command, "--set", train_.overrides, "PATH=VALUE",
                    "Override a key, as in holdout.fraction=0 or model__C=10; repeatable");
      AddTableFlags(*command, train_.reading);
      if (command == &init) continue;
      command->add_option("--data", train_.data, "A table to use in place of the spec's")
          ->type_name("FILE");
      command->add_option("--models", train_.models, "The repository (default: ./models)")
          ->type_name("DIR");
      AddJson(*command, train_.json);
    }
    train.add_flag("--dry-run", train_.dry_run,
                   "Read the table and check the spec, but fit nothing");
    train
        .add_option("--shard", train_.shard,
                    "Run one of N parts of the search, for `merge` to finish")
        ->type_name("I/N");
    merge
        .add_option("--wait", train_.wait_seconds, "Wait up to this long for the shards to finish")
        ->type_name("SECONDS")
        ->check(CLI::Range(0, 1'000'000'000).description(""));
  }

  void AddImportCommand() {
    CLI::App& command = Add("import", "Check a pipeline from tabserve.export, and write a version",
                            "churn.json --models models", RunImport, import_);
    command.add_option("FILE", import_.file, "What Python's tabserve.export wrote")->required();
    command.add_option("--models", import_.models, "The repository (default: ./models)")
        ->type_name("DIR");
    AddJson(command, import_.json);
  }

  void AddProfileCommand() {
    CLI::App& profile = Add("profile", "Describe a table: types, gaps, distributions, correlations",
                            "churn.csv --target Churn --html churn.html", RunProfile, profile_);
    profile.add_option("DATA", profile_.data, "A table, or - for standard input")->required();
    profile.add_option("--target", profile_.target, "The column to predict")->type_name("COLUMN");
    profile.add_option("--html", profile_.html, "Also write a page with charts")->type_name("FILE");
    AddJson(profile, profile_.json);
    AddTableFlags(profile, profile_.reading);
  }

  void AddModelCommands() {
    CLI::App& predict =
        Add("predict", "Print a prediction for each row of a table",
            "models/churn new.csv --keep customerID > answers.csv", RunPredict, model_);
    CLI::App& transform = Add("transform", "Print the features that the model gets for each row",
                              "models/churn new.csv", RunTransform, model_);
    CLI::App& evaluate = Add("evaluate", "Score a model on a table that has the target",
                             "models/churn/2 march.csv", RunEvaluate, model_);
    CLI::App& inspect = Add("inspect", "Show a model's contract, learned values and lineage",
                            "models/churn", RunInspect, model_);
    CLI::App& verify = Add("verify", "Check a model's checksum, structure and self-test",
                           "models/churn/2/model.tabserve", RunVerify, model_);
    for (CLI::App* command : {&predict, &transform, &evaluate, &inspect, &verify}) {
      command
          ->add_option("MODEL", model_.model,
                       "An artifact, a version's folder, or a model's folder for its live version")
          ->required()
          ->check(CheckIsNotABareName);
    }
    for (CLI::App* command : {&predict, &transform, &evaluate}) {
      command->add_option("DATA", model_.data, "A table, or - for standard input")->required();
      AddTableFlags(*command, model_.reading);
    }
    for (CLI::App* command : {&predict, &transform})
      AddRepeatable(*command, "--keep", model_.keep, "COLUMN",
                    "Copy a column to the output; repeatable");
    for (CLI::App* command : {&evaluate, &inspect, &verify}) AddJson(*command, model_.json);
  }

  void AddVersionCommands() {
    CLI::App& promote = Add("promote", "Make a version live, a canary or a shadow",
                            "models/churn 2\n  tabserve promote models/churn 2 --canary 5\n"
                            "  tabserve promote models/churn latest --require 'roc_auc >= live - "
                            "0.005' --data recent.csv",
                            RunPromote, version_);
    CLI::App& rollback = Add("rollback", "End a canary or shadow, or undo the last promotion",
                             "models/churn", RunRollback, version_);
    CLI::App& prune = Add("prune", "Delete old versions that the routing does not name",
                          "models/churn --keep 5", RunPrune, version_);
    CLI::App& versions = Add("versions", "List a model's versions with their data and scores",
                             "models/churn", RunVersions, version_);
    for (CLI::App* command : {&promote, &rollback, &prune, &versions}) {
      command->add_option("MODEL_DIR", version_.model, "A model's folder")
          ->required()
          ->check(CheckIsNotABareName);
      AddJson(*command, version_.json);
    }
    promote.add_option("VERSION", version_.version, "A number, or latest")->required();
    CLI::Option* canary =
        promote.add_option("--canary", version_.canary_percent, "Give it this share of requests")
            ->type_name("PERCENT")
            ->transform(
                [](const std::string& text) { return std::string(absl::StripSuffix(text, "%")); })
            ->check(CLI::Range(0.0, 100.0).description(""));
    promote.add_flag("--shadow", version_.shadow, "Have it score requests without answering them")
        ->excludes(canary);
    promote.add_flag("--force", version_.force, "Go ahead even if today's callers would break");
    AddRepeatable(promote, "--require", version_.requirements, "CONDITION",
                  "Promote only if this holds on --data; repeatable");
    promote.add_option("--data", version_.data, "A table with the target, for --require")
        ->type_name("FILE");
    AddTableFlags(promote, version_.reading);
    prune.add_option("--keep", version_.keep, "How many of the newest versions to keep")
        ->required()
        ->check(CLI::Range(0, 1'000'000'000).description(""));

    CLI::App& compare = Add("compare", "Score two models on the same rows",
                            "models/churn/1 models/churn/2 march.csv", RunCompare, version_);
    compare.add_option("FIRST", version_.model, "An artifact or its folder")->required();
    compare.add_option("SECOND", version_.other_model, "Another")->required();
    compare.add_option("DATA", version_.data, "A table with the target")->required();
    AddTableFlags(compare, version_.reading);
    AddJson(compare, version_.json);
  }

  CLI::App app_{"Trains tabular pipelines and seals them for tabserve-server.", "tabserve"};
  std::function<absl::Status()> chosen_;
  int threads_ = 0;
  TrainArguments train_;
  ImportArguments import_;
  ProfileArguments profile_;
  ModelArguments model_;
  VersionArguments version_;
};

}  // namespace

int Main(int argc, char** argv) { return CommandLine().Run(argc, argv); }

}  // namespace tabserve::cli
