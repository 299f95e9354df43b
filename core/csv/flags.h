#pragma once

#include "tabserve/csv/reader.h"

namespace CLI {
class App;
}

namespace tabserve::csv {

// Gives a command the flags of every command that reads a table. `options` must outlive parsing.
void AddReadingFlags(CLI::App& command, Options& options);

}  // namespace tabserve::csv
