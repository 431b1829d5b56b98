// The console: an empty page, which the script built from web/console/ fills from the API.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "report/web_assets.h"
#include "server/routes/routes.h"

namespace berth::serve {
namespace {

// The addresses are relative, so that a proxy may put the service under a path.
constexpr std::string_view kPage = R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Berth</title>
<link rel="icon" href="icon.svg" type="image/svg+xml">
<link rel="stylesheet" href="console.css">
<script src="console.js" defer></script>
</head>
<body>
<noscript>Berth's console needs JavaScript. The API is described at v1/openapi.json.</noscript>
</body>
</html>
)";

constexpr std::string_view kIcon = R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<rect width="32" height="32" rx="7" fill="#0b6aa2"/>
<path fill="#fff" d="M5 19h22l-4 7H9zM8 13h7v4.5H8zM17 13h7v4.5h-7zM8 7h7v4.5H8z"/>
</svg>
)";

Route file_route(std::string path, std::string_view type, std::string_view text) {
  return {.method = "GET",
          .pattern = std::move(path),
          .needs = Clearance::kAnyone,
          .handle = [type, text](const Request&) {
            return Response{.body = std::string(text), .content_type = std::string(type)};
          }};
}

}  // namespace

std::vector<Route> page_routes() {
  return {file_route("/", "text/html; charset=utf-8", kPage),
          file_route("/console.js", "text/javascript; charset=utf-8", kConsoleScript),
          file_route("/console.css", "text/css; charset=utf-8", kConsoleStyles),
          file_route("/icon.svg", "image/svg+xml", kIcon)};
}

}  // namespace berth::serve
