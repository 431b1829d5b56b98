// A set of tags as one cell: "cpu:avx2 zone:hall%201". Within a tag, %XX stands for a byte.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace berth {

// Sorted, each once. Throws an InputError that holds only the cause.
std::vector<std::string> parse_tag_list(std::string_view written);

std::string tag_list_text(std::span<const std::string> tags);

}  // namespace berth
