// The one way from text to HTML: Mustache templates, which escape whatever they are given.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

namespace tabserve::html {

class View;

// Markup that a template has made, and that another may therefore include as it is.
class Html {
 public:
  Html() = default;

  const std::string& markup() const { return markup_; }
  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }

 private:
  friend Html Render(const char* mustache, const View& view);

  std::string markup_;
};

// What a template's tags stand for. An empty text counts as false.
class View {
 public:
  // For {{key}}. The text may be anything from the data.
  View& Set(const char* key, absl::string_view text);
  // For {{key}}, to the precision of a coordinate.
  View& Set(const char* key, double number);
  // For {{{key}}}.
  View& Set(const char* key, const Html& html);
  // Appends an item to the list for {{#key}}. The reference lasts until the next call.
  View& Add(const char* key);

  const std::vector<std::pair<const char*, std::string>>& values() const { return values_; }
  const std::vector<std::pair<const char*, View>>& items() const { return items_; }

 private:
  std::vector<std::pair<const char*, std::string>> values_;
  std::vector<std::pair<const char*, View>> items_;
};

Html Render(const char* mustache, const View& view);

}  // namespace tabserve::html
