// The host follows the redirects and keeps the guard, since only it sees the addresses.
#include <fmt/format.h>

#include "common/reading.hpp"
#include "common/web_api.hpp"
#include "fetch.gen.hpp"
#include "formats/encoding.hpp"

namespace {

using mortise::ToolError;
namespace common = mortise::common;
namespace formats = mortise::formats;

constexpr int most_redirects = 5;
constexpr std::size_t max_label_bytes = 300;

bool isHostPattern(std::string_view pattern) {
  if (pattern == "*" || pattern.starts_with("*:")) return true;
  if (pattern.starts_with("*.")) pattern.remove_prefix(2);
  return !pattern.empty() && !pattern.starts_with('.') &&
         pattern.find_first_of("*/@?#, ") == std::string_view::npos;
}

std::string_view cureFor(int status) {
  if (status == 404 || status == 410) return "There is no such page; check the URL.";
  if (status == 429 || status >= 500) return "Try again later, or use another page.";
  return "The page is not open to this tool; use another.";
}

formats::Kind kindOf(std::string_view type, std::string_view body) {
  if (type.empty() && mortise::trim(body).starts_with('<')) return formats::Kind::html;
  return formats::kindOfMediaType(type);
}

formats::Text textOf(const mortise::HttpResponse& response, const common::TextCache& texts,
                     const mortise::Context& context) {
  const auto header = response.headers.find("content-type");
  const std::string type = header == response.headers.end() ? "" : header->second;
  try {
    return texts.text({.kind = kindOf(type, response.body),
                       .bytes = response.body,
                       .charset = std::string(formats::charsetOf(type))},
                      context);
  } catch (const formats::Unreadable& error) {
    const std::string what =
        type.empty() ? "" : fmt::format(" ({})", mortise::shorten(type, max_label_bytes));
    throw ToolError(fmt::format("Cannot read the page{}: {}. Use another.", what, error.what()));
  }
}

/// It ends with a paragraph, or else a line or a word, if one ends in its second half.
std::string_view firstPart(std::string_view text, std::size_t max_bytes) {
  const std::string_view most = mortise::cutUtf8(text, max_bytes);
  if (most.size() == text.size()) return text;
  for (const std::string_view gap : {"\n\n", "\n", " "}) {
    const std::size_t at = most.rfind(gap);
    if (at != std::string_view::npos && at > most.size() / 2)
      return most.substr(0, at + gap.size());
  }
  return most;
}

std::vector<std::string_view> partsOf(std::string_view text, std::size_t max_bytes) {
  std::vector<std::string_view> parts;
  for (; !text.empty(); text.remove_prefix(parts.back().size())) {
    parts.push_back(firstPart(text, max_bytes));
  }
  return parts;
}

class Fetch {
 public:
  Fetch(Config config, const mortise::Setup& setup)
      : config_(std::move(config)), texts_(setup.host_folder) {}

  static void check(const Config& config, mortise::Check& check) {
    for (std::size_t index = 0; index < config.hosts.size(); ++index) {
      if (isHostPattern(config.hosts[index])) continue;
      check.faults.push_back(
          {"expected a host with no scheme or path, such as example.org or *.example.org",
           {"hosts", index}});
    }
  }

  std::string fetchPage(const FetchPage& args, mortise::Context& context) const {
    const mortise::HttpResponse response = download(args.url, context);
    const formats::Text page = textOf(response, texts_, context);
    const auto parts =
        partsOf(mortise::trim(page.body), static_cast<std::size_t>(config_.part_bytes));
    if (parts.empty())
      throw ToolError(page.preface() + "The page has no text; it may need scripts. Use another.");
    if (args.part > std::ssize(parts)) {
      throw ToolError(fmt::format("The page ends with part {}.", parts.size()));
    }

    // The notice comes first, where a limit on a result's size cannot cut it off.
    std::string head = mortise::shorten(response.url, max_label_bytes);
    if (!page.title.empty()) {
      head = fmt::format("{} ({})", mortise::shorten(page.title, max_label_bytes), head);
    }
    if (parts.size() > 1) head += fmt::format("\nPart {} of {}.", args.part, parts.size());
    if (args.part < std::ssize(parts))
      head += fmt::format(" For more, ask for part {}.", args.part + 1);
    return fmt::format("{}\n\n{}{}", head, page.preface(),
                       parts[static_cast<std::size_t>(args.part - 1)]);
  }

 private:
  mortise::HttpResponse download(std::string_view url, const mortise::Context& context) const {
    mortise::HttpResponse response =
        context.http({.url = mortise::replaceAll(mortise::trim(url), " ", "%20"),
                      .headers = {{"Accept", "text/html, text/*;q=0.9, */*;q=0.5"}},
                      .max_redirects = most_redirects,
                      .max_age = std::chrono::minutes(config_.cache_minutes),
                      .hosts = config_.hosts,
                      .public_only = !config_.allow_private});
    if (response.status / 100 == 2) return response;
    common::throwForStatus(response.status, fmt::format("The server answered with status {}. {}",
                                                        response.status, cureFor(response.status)));
  }

  Config config_;
  common::TextCache texts_;
};

}  // namespace

MORTISE_PLUGIN(Fetch)
