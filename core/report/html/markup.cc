#include "tabserve/report/html/markup.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "kainjow/mustache.hpp"

#include "tabserve/base/text.h"

namespace tabserve::html {
namespace {

namespace mustache = kainjow::mustache;

mustache::object ObjectOf(const View& view) {
  mustache::object object;
  for (const auto& [key, text] : view.values())
    object.emplace(key, text.empty() ? mustache::data(false) : mustache::data(text));
  for (const auto& [key, item] : view.items())
    object.try_emplace(key, mustache::data::type::list).first->second.push_back(ObjectOf(item));
  return object;
}

}  // namespace

View& View::Set(const char* key, absl::string_view text) {
  const bool is_plain = std::ranges::all_of(text, absl::ascii_isprint);
  values_.emplace_back(key, is_plain ? std::string(text) : Printable(text, SIZE_MAX));
  return *this;
}

View& View::Set(const char* key, double number) {
  values_.emplace_back(key, absl::StrCat(std::round(number * 100) / 100));
  return *this;
}

View& View::Set(const char* key, const Html& html) {
  values_.emplace_back(key, html.markup());
  return *this;
}

View& View::Add(const char* key) { return items_.emplace_back(key, View()).second; }

Html Render(const char* mustache, const View& view) {
  Html html;
  html.markup_ = mustache::mustache(mustache).render(ObjectOf(view));
  return html;
}

}  // namespace tabserve::html
