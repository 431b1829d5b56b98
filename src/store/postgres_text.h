// The store's SQL and text, in the forms that PostgreSQL takes.
#pragma once

#include <string>
#include <string_view>

namespace berth {

// With $1, $2 and so on for `?` and `?N`, numbered as SQLite numbers them.
std::string postgres_statement(std::string_view sql);

// With every TEXT column ordered by its bytes, as in SQLite.
std::string postgres_schema(std::string_view script);

// PostgreSQL refuses NUL and broken UTF-8, so each such byte is stored as the private-use character U+10FF00
// plus its value. So are the bytes of those characters themselves.
std::string storable_text(std::string_view text);
std::string restored_text(std::string_view stored);

}  // namespace berth
