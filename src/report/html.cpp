#include "report/html.h"

#include <fmt/core.h>

#include "report/web_assets.h"

namespace berth {
namespace {

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : printable(text)) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      markup += letter;
    } else {
      markup += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return markup;
}

// Entities mean nothing inside a script element, and only '<' can end one.
std::string script_safe(std::string_view json) {
  std::string safe;
  for (const char letter : json) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

const char* class_of(const Column& column) { return column.align == Align::kLeft ? "left" : ""; }

// A sentence wraps, and a name or a date does not.
const char* class_of(const Column& column, const std::string& cell) {
  constexpr std::size_t kLongestName = 32;
  return column.align == Align::kLeft && cell.size() > kLongestName ? "left prose" : class_of(column);
}

const char* class_of(const Row& row) {
  switch (row.kind) {
    case RowKind::kBest:
      return "best";
    case RowKind::kFlagged:
      return "flagged";
    case RowKind::kReference:
      return "reference";
    case RowKind::kPlain:
      break;
  }
  return "";
}

}  // namespace

Html Html::text(std::string_view text) {
  Html html;
  html.markup_ = escaped(text);
  return html;
}

Html Html::element(const char* tag, const Attributes& attributes, const Html& content) {
  Html html;
  html.markup_ = fmt::format("<{}", tag);
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) html.markup_ += fmt::format(R"( {}="{}")", name, escaped(value));
  }
  html.markup_ += fmt::format(">{}</{}>", content.markup_, tag);
  return html;
}

Html Html::labelled(const char* tag, std::string_view text, const std::string& css_class) {
  return element(tag, {{"class", css_class}}, Html::text(text));
}

Html& Html::operator+=(const Html& next) {
  markup_ += next.markup_;
  return *this;
}

Html table_html(const Table& table) {
  if (table.rows.empty()) return {};
  Html headings;
  for (const Column& column : table.columns)
    headings += Html::labelled("th", column.heading, class_of(column));
  Html rows;
  for (const Row& row : table.rows) {
    Html cells;
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      cells += Html::labelled(index == 0 ? "th" : "td", row.cells[index],
                              class_of(table.columns.at(index), row.cells[index]));
    }
    rows += Html::element("tr", {{"class", class_of(row)}}, cells);
  }
  const Html head = Html::element("thead", {}, Html::element("tr", {}, headings));
  return Html::element("div", {{"class", "table"}},
                       Html::element("table", {}, head + Html::element("tbody", {}, rows)));
}

Html opening_html(const Opening& opening) {
  Html content =
      Html::labelled("p", "Berth · " + opening.kind, "brand") + Html::labelled("h1", opening.title);
  if (!opening.description.empty()) content += Html::labelled("p", opening.description);
  for (const std::string& badge : opening.badges) content += Html::labelled("span", badge, "badge");
  return Html::element("header", {}, content) + Html::labelled("p", opening.conclusion, "conclusion");
}

Html caveats_html(const std::vector<std::string>& caveats) {
  Html paragraphs;
  for (const std::string& caveat : caveats) paragraphs += Html::labelled("p", caveat, "caveat");
  return paragraphs;
}

Html section_html(const std::string& id, std::string_view title, const Html& content) {
  return Html::element("section", {{"id", id}}, Html::labelled("h2", title) + content);
}

Html chart_html(const std::string& id, const std::string& title, std::string_view caption) {
  const Html frame = Html::element("div", {{"id", id}, {"class", "chart"}},
                                   Html::labelled("noscript", "Charts need JavaScript."));
  const Html heading = Html::element("figcaption", {}, Html::labelled("strong", title) + Html::text(caption));
  return Html::element("figure", {}, heading + frame);
}

Html legend_html(const std::string& id) {
  return Html::element(
      "div", {{"id", id}, {"class", "legend"}, {"role", "group"}, {"aria-label", "Series shown"}}, {});
}

Html definitions_html(const std::vector<Definition>& definitions) {
  Html entries;
  for (const auto& [term, meaning] : definitions) {
    entries += Html::element("div", {}, Html::labelled("dt", term) + Html::labelled("dd", meaning));
  }
  return Html::element("dl", {}, entries);
}

std::string page_text(const Page& page) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style>
</head>
<body>
<main>{}</main>
<script id="page-data" type="application/json">{}</script>
<script>{}</script>
</body>
</html>
)",
                     escaped(page.title), kReportStyles, page.body.markup(), script_safe(page.data_json),
                     page.script);
}

}  // namespace berth
