// Keeps the programs' help alike across releases of CLI11. `App` is a CLI::App.
#pragma once

#include <string>

namespace tabserve {

// Ends the help with a command line to copy.
template <typename App>
void ShowExample(App& app, const std::string& command_line) {
  // Newer releases would wrap it like prose.
  if constexpr (requires { app.get_formatter()->enable_footer_formatting(false); }) {
    app.get_formatter()->enable_footer_formatting(false);
  }
  app.footer("Example:\n  " + command_line);
}

// `example` is what follows the subcommand's name.
template <typename App>
App& AddSubcommand(App& program, const std::string& name, const std::string& purpose,
                   const std::string& example) {
  App& command = *program.add_subcommand(name, purpose)->group("Subcommands");
  ShowExample(command, program.get_name() + " " + name + " " + example);
  return command;
}

}  // namespace tabserve
