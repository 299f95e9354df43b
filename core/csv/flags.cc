#include "tabserve/csv/flags.h"

#include "CLI/CLI.hpp"

namespace tabserve::csv {
namespace {

constexpr char kGroup[] = "Reading the table";

// A flag that takes one of two words.
void AddChoice(CLI::App& command, const std::string& name, const std::vector<std::string>& words,
               std::optional<bool>& is_first, const std::string& help) {
  const auto store = [&is_first, words](const std::string& word) { is_first = word == words[0]; };
  command.add_option_function<std::string>(name, store, help)
      ->check(CLI::IsMember(words))
      ->group(kGroup);
}

}  // namespace

void AddReadingFlags(CLI::App& command, Options& options) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return command.add_option(name, value, help)->type_name(type)->group(kGroup);
  };
  add("--delimiter", options.delimiter, "CHAR", "The character between cells, or 'tab'");
  add("--decimal", options.decimal, "CHAR", "The decimal mark, '.' or ','");
  add("--encoding", options.encoding, "NAME", "Such as GBK, Latin-1 or UTF-16 (default: UTF-8)");
  add("--missing", options.missing, "MARKER", "A text that stands for a missing value; repeatable")
      ->allow_extra_args(false);
  command.add_flag("--no-header", options.no_header, "The columns are column_1, column_2...")
      ->group(kGroup);
  command.add_flag("--header", options.header, "The first row is the header, whatever it holds")
      ->excludes("--no-header")
      ->group(kGroup);
  AddChoice(command, "--date-order", {"day_first", "month_first"}, options.day_first,
            "How to read dates such as 01/02/2024");
  AddChoice(command, "--last-row", {"keep", "drop"}, options.keep_last_row,
            "What to do with the last row, which may hold totals");
  add("--max-columns", options.max_columns, "N", "Refuse a wider table (default: 10000)");
  add("--max-cell-bytes", options.max_cell_bytes, "N", "Refuse a longer cell (default: 1 MiB)");
  add("--max-table-bytes", options.max_table_bytes, "N",
      "Refuse a table that needs more memory (default: half of what there is)");
}

}  // namespace tabserve::csv
