// A self-contained page: sections of cards, with no script and nothing to fetch.
#pragma once

#include <string>
#include <vector>

#include "tabserve/report/html/markup.h"

namespace tabserve::html {

struct Card {
  enum Size : uint8_t { kHalf, kFull, kSmall };

  std::string title;
  // How to read it.
  std::string caption;
  Html body;
  Size size = kHalf;
};

// Left out if it has no cards.
struct Section {
  std::string title;
  std::vector<Card> cards;
};

struct Page {
  std::string title;
  std::string subtitle;
  // Shown above the sections.
  Html lead;
  std::vector<Section> sections;
};

std::string PageText(const Page& page);

}  // namespace tabserve::html
