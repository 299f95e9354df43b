#pragma once

namespace tabserve::cli {

// Runs the command that the arguments name, and returns the exit status.
int Main(int argc, char** argv);

}  // namespace tabserve::cli
