#include "run/context/files.hpp"

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <mortise/text.hpp>

#include "journal/tree.hpp"

namespace mortise::run {
namespace {

constexpr std::size_t max_files_per_result = 1000;
constexpr std::size_t max_file_name_bytes = 200;

/// The parameter `name` of a media type, as in `text/csv; name="orders.csv"`.
std::string_view nameIn(std::string_view media_type) {
  const std::string lowered = toLower(media_type);
  const std::size_t at = std::min(lowered.find(";name="), lowered.find("; name="));
  if (at == std::string::npos) return "";
  const std::string_view value = media_type.substr(media_type.find('=', at) + 1);
  if (value.starts_with('"')) return value.substr(1, value.find('"', 1) - 1);
  return value.substr(0, value.find(';'));
}

/// Most types are named after their files' ending: "image/png", "image/svg+xml".
std::string endingFor(std::string_view type) {
  if (type == "text/plain") return "txt";
  std::string_view subtype = type.substr(type.find('/') + 1);
  subtype = subtype.substr(0, subtype.find('+'));
  return std::string(subtype.find_first_of(".-") == std::string_view::npos ? subtype : "bin");
}

void sortById(std::vector<journal::File>& files) {
  std::ranges::sort(files, journal::keyPrecedes, &journal::File::id);
}

}  // namespace

std::string plainFileName(std::string_view given, std::string_view fallback) {
  const std::string last = mendUtf8(given.substr(given.find_last_of("/\\") + 1));
  std::string name;
  for (std::string_view rest = last; !rest.empty();) {
    const auto [code, size, valid] = firstCharacter(rest);
    const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool turns_text =
        (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    name += is_control || turns_text ? "_" : rest.substr(0, size);
    rest.remove_prefix(size);
  }
  // The start goes if it is too long, since the ending says what the file is.
  name.erase(0, cutUtf8(name, name.size() - std::min(name.size(), max_file_name_bytes)).size());
  name.erase(0, name.find_first_not_of(". -"));  // neither hidden, nor an option to a command
  return name.empty() ? std::string(fallback) : name;
}

std::string plainMediaType(std::string_view given) {
  std::string type = toLower(trim(given.substr(0, given.find(';'))));
  const bool is_type =
      type.size() < 256 && std::ranges::count(type, '/') == 1 && !type.ends_with('/') &&
      type.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789/.+-_") == std::string::npos;
  return is_type ? type : "application/octet-stream";
}

std::vector<journal::File> filesIn(const std::vector<journal::Record>& records) {
  std::vector<journal::File> files;
  for (const journal::Record& record : records) {
    const auto* result = record.as<journal::Result>();
    if (result) std::ranges::copy(result->files, std::back_inserter(files));
  }
  sortById(files);
  return files;
}

Files::Files(const std::vector<journal::Record>& records) : files_(filesIn(records)) {
  if (!files_.empty()) latest_ = std::stoul(files_.back().id.substr(1));
}

void Files::keep(std::span<const loader::Part> parts, journal::Record& result) {
  auto& entry = std::get<journal::Result>(result.entry);
  for (const loader::Part& part : parts) {
    if (part.kind != loader::PartKind::bytes || entry.files.size() == max_files_per_result)
      continue;
    std::unique_lock lock(mutex_);
    const std::string id = fmt::format("f{}", ++latest_);
    lock.unlock();
    const std::string type = plainMediaType(part.media_type);
    const std::string unnamed = fmt::format("{}-{}.{}", entry.tool, id, endingFor(type));
    entry.files.push_back({id, plainFileName(nameIn(part.media_type), plainFileName(unnamed, id)),
                           type, part.data.size()});
    result.blobs.push_back({id, part.data});
  }
}

void Files::count(const journal::Entry& entry) {
  const auto* result = std::get_if<journal::Result>(&entry);
  if (!result || result->files.empty()) return;
  const std::scoped_lock lock(mutex_);
  std::ranges::copy(result->files, std::back_inserter(files_));
}

std::vector<journal::File> Files::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<journal::File> files = files_;
  sortById(files);
  return files;
}

FileContents readFileOfRun(store::Store& store, const std::string& run, std::string_view id) {
  for (journal::File& file :
       filesIn(journal::readRecords(store, run, {journal::CallHeader::effect}))) {
    auto bytes = file.id == id ? store.blob(run, file.id) : std::nullopt;
    if (bytes) return {std::move(file), std::move(*bytes)};
  }
  throw Error(ErrorKind::not_found, "run {} has no file {}; its report lists them under `files`",
              run, shorten(id, 60));
}

}  // namespace mortise::run
