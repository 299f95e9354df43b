#include "tabserve/base/text.h"

#include <bit>
#include <cmath>
#include <vector>

#include "gtest/gtest.h"

#include "tabserve/base/random.h"

namespace tabserve {
namespace {

TEST(Text, NumbersReadBackExactly) {
  Random random(1);
  for (int i = 0; i < 20'000; ++i) {
    const auto value = std::bit_cast<double>(random.Next());
    if (!std::isfinite(value)) continue;
    EXPECT_EQ(ParseNumber(FormatNumber(value)), value);
  }
}

TEST(Text, WholeNumbersPrintPlainly) {
  EXPECT_EQ(FormatNumber(100000), "100000");
  EXPECT_EQ(FormatNumber(-3), "-3");
  EXPECT_EQ(FormatNumber(0.1), "0.1");
}

TEST(Text, OnlyWholeFiniteNumbersParse) {
  EXPECT_EQ(ParseNumber("+1e-3"), 0.001);
  for (const char* text : {"", "1x", " 1", "inf", "nan", "1e999", "+-1"}) {
    EXPECT_EQ(ParseNumber(text), std::nullopt) << text;
  }
}

TEST(Text, NormalizesSpacesFormAndCase) {
  EXPECT_EQ(NormalizeText("\u00a0Zu\u0308rich\u3000"), "Z\u00fcrich");
  EXPECT_EQ(FoldCase(" ZU\u0308RICH"), "z\u00fcrich");
  EXPECT_EQ(FoldCase("\uff2e\uff45\uff57\u00a0York"), "new york");
  EXPECT_NE(FoldCase("m\u00b2"), FoldCase("m2"));
  EXPECT_EQ(NormalizeText(" \xff "), "\xff");
}

TEST(Text, PrintableTextIsShortValidAndFreeOfControls) {
  EXPECT_EQ(Printable("a\n\x1b\xff"), "a\\x0a\\x1b\\xff");
  EXPECT_EQ(Printable("\u5b81\u6ce2", 4), "\u5b81...");
}

TEST(Text, SuggestsOnlyCloseNames) {
  const std::vector<std::string> names = {"tenure", "Contract"};
  EXPECT_EQ(DidYouMean("tenrue", names), " Did you mean 'tenure'?");
  EXPECT_EQ(DidYouMean("CONTRACT", names), " Did you mean 'Contract'?");
  EXPECT_EQ(DidYouMean("age", names), "");
  const std::vector<std::string> decomposed = {"cate\u0301gorie"};
  EXPECT_NE(DidYouMean("cat\u00e9gorie", decomposed).find("Unicode form"), std::string::npos);
}

}  // namespace
}  // namespace tabserve
