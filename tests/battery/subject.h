#pragma once

#include <string>
#include <vector>

#include "gtest/gtest.h"

#include "tests/battery/sheet.h"
#include "tests/support/process.h"

namespace tabserve::testing {

// A listed step or model, in a whole pipeline where it has the name "subject".
class Subject {
 public:
  // Trains into `folder`, which must outlive this.
  Subject(const Listed& listed, const TempFolder& folder);

  // Such as "ridge_binary". The model has this name too.
  static std::string NameOf(const Listed& listed);

  // Rows to train on. They have gaps if the step allows it.
  Sheet TrainingRows(size_t rows = 150) const;
  // Rows to predict, with every oddity that the pipeline should answer.
  Sheet LaterRows() const;

  // Runs `tabserve train`, with no holdout and no folds unless `flags` set them.
  Outcome TryToTrain(const Sheet& rows, const std::vector<std::string>& flags = {}) const;
  // Returns the folder of the new version. Failure is thrown.
  std::string Train(const Sheet& rows, const std::vector<std::string>& flags = {}) const;
  Outcome Predict(const std::string& version, const Sheet& rows) const;

  // Writes a file, and returns its path.
  std::string Save(const Sheet& rows) const;

 private:
  Listed listed_;
  const TempFolder& folder_;
};

// The bytes of all that a version has learned.
std::string FittedBytes(const std::string& version);

// The fixture of the tests that run once for each entry of the listing.
class Every : public ::testing::TestWithParam<Listed> {
 protected:
  TempFolder folder_;
  Subject subject_{GetParam(), folder_};
};

}  // namespace tabserve::testing
