// Taking apart the text that other systems and programs give.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace berth {

// The parts that are not empty.
std::vector<std::string> split(std::string_view text, std::string_view separators);

bool mentions(std::string_view text, std::string_view words);
bool mentions_any(std::string_view text, std::initializer_list<std::string_view> phrases);

// Whether it has only letters, digits and `marks`, and could not be taken for an option.
bool is_plain_word(std::string_view text, std::string_view marks);

}  // namespace berth
