// Where a model came from, besides its data and its spec.
#pragma once

#include <string>

#include "tabserve/train/json.h"

namespace tabserve {

// The versions of tabserve, its compiler and the libraries that can bear on a model.
Json DescribeBuild();

// The commit that is checked out around `folder`. Empty outside a git repository, or without git.
std::string GitCommitOf(const std::string& folder);

}  // namespace tabserve
