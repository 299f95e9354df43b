#include "tabserve/cli/import_command.h"

#include "nlohmann/json.hpp"

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/cli/terminal.h"
#include "tabserve/report/summary.h"
#include "tabserve/train/imported/import.h"

namespace tabserve::cli {

absl::Status RunImport(const ImportArguments& arguments) {
  ASSIGN_OR_RETURN(const Json metadata, Import(arguments.file, arguments.models));
  if (arguments.json) return PrintJson(metadata);
  const Json& agreement = metadata["agreement"];
  return Print(absl::StrCat("It gives the original's answers on ",
                            ValueText(agreement["training_rows"]), " training rows and ",
                            ValueText(agreement["made_up_rows"]), " made-up ones.\n",
                            WrittenSummary(metadata)));
}

}  // namespace tabserve::cli
