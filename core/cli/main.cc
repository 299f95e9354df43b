#include "tabserve/cli/command_line.h"

int main(int argc, char** argv) { return tabserve::cli::Main(argc, argv); }
