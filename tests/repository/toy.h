// A small model written out by hand, so that these tests need no trainer.
#pragma once

#include <string>

#include "tabserve/repository/publish.h"
#include "tabserve/v1/artifact.pb.h"
#include "tests/support/toy_model.h"

namespace tabserve::testing {

// A logistic regression on the number `size` and the category `colour`. It takes nulls in both,
// and unknown colours.
fitted::Artifact ToyArtifact();

// Adds a version of the model "toy", with its number as its metadata.
absl::StatusOr<PublishedVersion> PublishToy(const std::string& repository,
                                            const fitted::Artifact& artifact = ToyArtifact());

}  // namespace tabserve::testing
