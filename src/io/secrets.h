#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace berth {

// That many bytes that no one can guess, in hexadecimal.
std::string random_hex(std::size_t bytes);

std::string sha256_hex(std::string_view text);

}  // namespace berth
