#include "search.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

#include <fmt/format.h>

#include <mortise/text.hpp>

namespace mortise::files {
namespace {

constexpr std::size_t max_matches = 50;
constexpr std::size_t max_searched_bytes = std::size_t{512} << 20U;
constexpr std::size_t bytes_before_match = 60;
constexpr std::size_t excerpt_bytes = 200;

std::string excerptOf(std::string_view line, std::size_t match) {
  if (line.size() <= excerpt_bytes || match <= bytes_before_match) {
    return shorten(trim(line), excerpt_bytes);
  }
  const std::size_t start = cutUtf8(line, match - bytes_before_match).size();
  return "..." + shorten(trim(line.substr(start)), excerpt_bytes);
}

class Search {
 public:
  Search(const Root& root, std::string_view query, formats::Reader& reader, const Context& context)
      : root_(root), query_(toLower(query)), reader_(reader), context_(context) {}

  void inFile(const std::string& path) {
    const auto [title, text, warnings] =
        root_.readText(path, std::bind_front(&formats::Reader::text, &reader_));
    if (!warnings.empty()) warnings_.add({fmt::format("{}: {}", path, warnings)});
    const std::string lowered = toLower(text);
    bytes_ += text.size();
    std::size_t start = 0;  // of the line after the last match
    std::size_t number = 1;
    while (matches_.size() <= max_matches) {
      const std::size_t at = findIn(lowered, start);
      if (at == std::string::npos) return;
      const Position place = positionOf(std::string_view(text).substr(start), at - start);
      const std::size_t first = place.line == 1 ? start : text.rfind('\n', at - 1) + 1;
      const std::size_t end = std::min(text.find('\n', at), text.size());
      number += place.line;
      matches_.push_back(
          fmt::format("{}:{}:{}: {}", path, number - 1, place.column,
                      excerptOf(std::string_view(text).substr(first, end - first), at - first)));
      start = end + 1;
    }
  }

  /// Breadth first, and through no link, so that it ends.
  void inTree(const std::string& path) {
    inFolder(path);
    for (; !folders_.empty() && !stopped_; folders_.pop_front()) {
      orSkip([&] { inFolder(folders_.front()); });
    }
  }

  std::string report() const {
    std::vector<std::string> lines = matches_;
    lines.resize(std::min(lines.size(), max_matches));
    if (lines.empty()) lines.emplace_back("Nothing was found. Try fewer words or other ones.");
    if (stopped_ || matches_.size() > max_matches) {
      lines.emplace_back("[Stopped early. For the rest, give a narrower path or query.]");
    }
    if (skipped_ > 0) {
      lines.push_back(fmt::format(
          "[Not searched: {} hidden, linked, binary, too large or unreadable.]", skipped_));
    }
    if (const std::string said = warnings_.text(); !said.empty())
      lines.push_back("[Warning: " + said + ".]");
    return join(lines, "\n");
  }

 private:
  /// memmem takes linear time, which std::string::find does not.
  std::size_t findIn(std::string_view text, std::size_t start) const {
    if (start >= text.size()) return std::string::npos;
    const void* found =
        ::memmem(text.data() + start, text.size() - start, query_.data(), query_.size());
    return found ? static_cast<const char*>(found) - text.data() : std::string::npos;
  }

  void inFolder(const std::string& folder) {
    for (const Entry& entry : root_.list(folder)) {
      stopped_ = matches_.size() > max_matches || bytes_ > max_searched_bytes ||
                 ++entries_ > Root::max_entries || context_.cancelled() || patience_.requested();
      if (stopped_) return;
      const std::string path = tidyPath(folder + "/" + entry.name);
      const bool is_folder = entry.kind == Entry::Kind::folder;
      if (containsIgnoringCase(entry.name, query_))
        matches_.push_back(is_folder ? path + "/" : path);

      if (entry.name.starts_with('.') || entry.kind == Entry::Kind::link) {
        ++skipped_;
      } else if (is_folder) {
        folders_.push_back(path);
      } else {
        orSkip([&] { inFile(path); });
      }
    }
  }

  void orSkip(const std::function<void()>& step) {
    try {
      step();
    } catch (const ToolError&) {
      ++skipped_;
    }
  }

  const Root& root_;
  std::string query_;
  formats::Reader& reader_;
  const Context& context_;
  // Documents take long to read, so it answers with what it has before its call would time out.
  Cancellation patience_ = Cancellation().within(context_.timeLeft().value_or(Duration::max()) / 2);
  std::deque<std::string> folders_;
  std::vector<std::string> matches_;
  formats::Warnings warnings_;
  std::size_t bytes_ = 0;
  std::size_t entries_ = 0;
  std::size_t skipped_ = 0;
  bool stopped_ = false;
};

}  // namespace

std::string search(const Root& root, const std::string& path, std::string_view query,
                   formats::Reader& reader, const Context& context) {
  Search walk(root, query, reader, context);
  if (root.isFolder(path)) {
    walk.inTree(path);
  } else {
    walk.inFile(path);
  }
  return walk.report();
}

}  // namespace mortise::files
