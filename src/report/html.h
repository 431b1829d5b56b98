// The parts of a report page, styled by web/styles/. Plain strings are always escaped, and only
// the functions here make Html, so a user's text cannot become markup.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/table.h"

namespace berth {

class Html {
 public:
  using Attributes = std::vector<std::pair<const char*, std::string>>;

  Html() = default;
  static Html text(std::string_view text);
  static Html element(const char* tag, const Attributes& attributes, const Html& content);
  // An element that holds only text.
  static Html labelled(const char* tag, std::string_view text, const std::string& css_class = "");

  Html& operator+=(const Html& next);
  friend Html operator+(Html first, const Html& next) { return std::move(first += next); }

  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

// Nothing for a table without rows.
Html table_html(const Table& table);

// What every page opens with. `kind` is the report's, as in "load forecast".
struct Opening {
  std::string kind;
  std::string title;
  std::string description;
  std::vector<std::string> badges;
  std::string conclusion;
};

Html opening_html(const Opening& opening);

Html caveats_html(const std::vector<std::string>& caveats);

Html section_html(const std::string& id, std::string_view title, const Html& content);

// The places where the page's script puts a chart and a legend.
Html chart_html(const std::string& id, const std::string& title, std::string_view caption);
Html legend_html(const std::string& id);

struct Definition {
  std::string term;
  std::string meaning;
};

Html definitions_html(const std::vector<Definition>& definitions);

struct Page {
  std::string title;
  Html body;
  std::string data_json;    // What the script's pageData() returns.
  std::string_view script;  // One of web_assets.h.
};

// One file that loads nothing else, and tells the browser to hold it to that.
std::string page_text(const Page& page);

}  // namespace berth
