// The console's files, which the build puts into the program.
#include <algorithm>

#include "console_files.hpp"
#include "serve/routes/routes.hpp"

namespace mortise::serve {
namespace {

/// The page can load and reach only this service, cannot be framed, and cannot make markup of text.
constexpr std::string_view content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

std::string_view mediaTypeOf(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/javascript; charset=utf-8";
}

void showConsoleFile(Call& call) {
  const std::string name = call.id.empty() ? "index.html" : call.id;
  const auto* file = std::ranges::find(console_files, name, &ConsoleFile::name);
  if (file == console_files.end())
    throw Error(ErrorKind::not_found, "the console has no such file");
  call.exchange.setHeader("Content-Security-Policy", content_policy);
  call.exchange.answer(200, mediaTypeOf(name), file->text);
}

}  // namespace

std::vector<Route> consoleRoutes() {
  return {{.method = "GET", .path = "/", .handle = showConsoleFile, .access = {.open = true}},
          {.method = "GET",
           .path = "/console/{id}",
           .handle = showConsoleFile,
           .access = {.open = true}}};
}

}  // namespace mortise::serve
