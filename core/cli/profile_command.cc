#include "tabserve/cli/profile_command.h"

#include <filesystem>

#include "tabserve/base/files.h"
#include "tabserve/base/status.h"
#include "tabserve/cli/terminal.h"
#include "tabserve/report/profile/forms.h"

namespace tabserve::cli {

absl::Status RunProfile(const ProfileArguments& arguments) {
  if (std::error_code absent; std::filesystem::equivalent(arguments.data, arguments.html, absent))
    return InputError("--html would overwrite the table ", arguments.data, ". Name another file.");
  ASSIGN_OR_RETURN(const TableProfile profile,
                   ProfileTable(arguments.data, arguments.reading, arguments.target));
  if (!arguments.html.empty()) RETURN_IF_ERROR(WriteFile(arguments.html, ProfilePage(profile)));
  return Print(arguments.json ? ProfileJsonText(profile) : ProfileText(profile));
}

}  // namespace tabserve::cli
