#include "tabserve/report/html/page.h"

#include "absl/strings/str_cat.h"

#include "tabserve/base/version.h"
#include "tabserve/report/html/style.h"

namespace tabserve::html {
namespace {

constexpr char kPage[] = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{{title}}</title>
<style>{{{style}}}</style>
</head>
<body>
<header>
<h1>{{title}}</h1>
<p>{{subtitle}}</p>
<nav>{{#sections}}<a href="#{{anchor}}">{{title}}</a>{{/sections}}</nav>
</header>
<main>
{{{lead}}}
{{#sections}}
<section id="{{anchor}}">
<h2>{{title}}</h2>
<div class="cards">
{{#cards}}
<article class="{{size}}">
<h3 title="{{title}}">{{title}}</h3>
{{#caption}}<p class="caption">{{caption}}</p>{{/caption}}
{{{body}}}
</article>
{{/cards}}
</div>
</section>
{{/sections}}
</main>
<footer>Made by tabserve {{version}}</footer>
</body>
</html>
)";

}  // namespace

std::string PageText(const Page& page) {
  constexpr const char* kSizes[] = {"half", "full", "small"};
  View view;
  view.Set("title", page.title)
      .Set("subtitle", page.subtitle)
      .Set("style", Render(kStyle, {}))
      .Set("lead", page.lead)
      .Set("version", ProductVersion());
  int shown = 0;
  for (const Section& section : page.sections) {
    if (section.cards.empty()) continue;
    View& item = view.Add("sections");
    item.Set("title", section.title).Set("anchor", absl::StrCat("section-", ++shown));
    for (const Card& card : section.cards) {
      item.Add("cards")
          .Set("title", card.title)
          .Set("caption", card.caption)
          .Set("body", card.body)
          .Set("size", kSizes[card.size]);
    }
  }
  return Render(kPage, view).markup();
}

}  // namespace tabserve::html
