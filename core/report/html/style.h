#pragma once

namespace tabserve::html {

// Marks are drawn in currentColor, which the classes c0 to c7 set.
inline constexpr char kStyle[] = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --ink: #1b2330; --soft: #5d6878; --rule: #e3e6eb;
  --blue: #2b6cd9; --orange: #dd6b12; --alert: #fff6e8; --alert-ink: #96470a;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151c; --card: #1a202a; --ink: #e4e8ef; --soft: #98a3b3; --rule: #2c3441;
    --blue: #5b96f5; --orange: #f08f3f; --alert: #2e2416; --alert-ink: #f5b871;
  }
}
.c0 { color: var(--blue) } .c1 { color: var(--orange) } .c2 { color: #19a280 }
.c3 { color: #a463e0 } .c4 { color: #dd4f80 } .c5 { color: #22a5c4 }
.c6 { color: #a89a1c } .c7 { color: #a07858 } .guide { color: var(--soft) }

* { box-sizing: border-box }
body {
  max-width: 1120px; margin: 0 auto; padding: 32px 20px; background: var(--page); color: var(--ink);
  font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0; font-size: 28px; line-height: 1.25 }
h2 { margin: 36px 0 12px; font-size: 19px }
h3 { margin: 0 0 6px; font-size: 15px }
header p { margin: 4px 0 12px; color: var(--soft); font-size: 15px }
nav { display: flex; flex-wrap: wrap; gap: 4px 18px; margin-bottom: 22px }
nav a { color: var(--blue); font-weight: 500; text-decoration: none }
footer { margin-top: 32px; color: var(--soft); font-size: 12px }
pre { margin: 0; font: 12.5px/1.5 ui-monospace, monospace; white-space: pre-wrap }
ul { margin: 0; padding-left: 20px }
li + li { margin-top: 5px }
summary { margin-top: 8px; color: var(--blue); cursor: pointer }

.cards { display: flex; flex-wrap: wrap; gap: 14px }
article, .tile, .warnings {
  min-width: 0; padding: 16px 18px; border: 1px solid var(--rule); border-radius: 10px;
  background: var(--card); break-inside: avoid;
}
.full { flex: 1 1 100% }
.half { flex: 1 1 400px }
.small { flex: 0 1 calc(25% - 10.5px); min-width: 220px; padding: 12px 14px; font-size: 12px }
.small h3 { margin: 0; font-size: 13.5px }
.small h3, .bars .name, .legend span {
  overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
}
.caption { margin: -2px 0 10px; color: var(--soft); font-size: 12.5px }
.scroll { overflow-x: auto }
.scroll + ul { margin-top: 12px; color: var(--soft) }

.warnings { margin-bottom: 14px; border-color: var(--orange); background: var(--alert) }
.warnings h3, .warnings li::marker { color: var(--alert-ink) }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(190px, 1fr)); gap: 14px }
.tile b { display: block; font-size: 28px; line-height: 1.3 }
.tile span { display: block; color: var(--soft); font-size: 12.5px }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 5px 0 5px 14px; text-align: right; vertical-align: top; white-space: nowrap }
th:first-child, td:first-child { padding-left: 0 }
tr + tr td { border-top: 1px solid var(--rule) }
th { color: var(--soft); font-size: 12.5px; font-weight: 500; white-space: normal; overflow-wrap: normal }
.text { min-width: 7em; text-align: left; white-space: normal }
.facts td:first-child { width: 8.5em; color: var(--soft) }

.bars {
  display: grid; grid-template-columns: fit-content(42%) 1fr auto; gap: 5px 10px;
  align-items: center; font-variant-numeric: tabular-nums;
}
.bars svg { width: 100%; height: 14px }
.bars .figure { color: var(--soft); font-size: 12px; text-align: right; white-space: nowrap }
.bars line { stroke: var(--ink); stroke-width: 1.2 }

svg { display: block; margin: 0 auto; overflow: visible }
svg rect, .area { fill: currentColor }
svg text { fill: var(--soft); font-size: 11.5px }
.plot { width: 100%; max-width: 560px }
.grid { stroke: var(--rule) }
.line, .dots, .marks, .dashed {
  fill: none; stroke: currentColor; stroke-linecap: round; stroke-linejoin: round;
}
.line { stroke-width: 2 }
.dashed { stroke-dasharray: 3 5; stroke-width: 1.2 }
.dots { stroke-width: 4; opacity: .45 }
.marks { stroke-width: 7 }
.band { fill: currentColor; opacity: .14 }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; justify-content: center; font-size: 12px }
.legend span { max-width: 240px }
.legend i { font-style: normal }
.heat { max-width: 100%; height: auto }
.heat text { fill: var(--ink) }
.heat .title { fill: var(--soft) }
.heat .inverse { fill: var(--card); font-weight: 600 }
.heat .ground { fill: var(--page) }
)css";

}  // namespace tabserve::html
