// Prometheus's text format.
#pragma once

#include <string>
#include <string_view>

namespace berth {

// For between the quotes.
inline std::string label_value(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\\' || letter == '"' || letter == '\n') escaped += '\\';
    escaped += letter == '\n' ? 'n' : letter;
  }
  return escaped;
}

// What comes before a metric's samples. A name that ends in _total is a counter's.
inline std::string metric_heading(const std::string& name, const std::string& help) {
  return "# HELP " + name + ' ' + help + "\n# TYPE " + name +
         (name.ends_with("_total") ? " counter\n" : " gauge\n");
}

}  // namespace berth
