#include "loader/packages/digest.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <sys/stat.h>

#include <mortise/text.hpp>

#include "base/error.hpp"
#include "base/system/file.hpp"

namespace mortise::loader {
namespace {

void appendSorted(std::string& out, const Json& value) {
  if (const JsonArray* items = value.if_array()) {
    out += '[';
    for (const Json& item : *items) appendSorted(out, item);
    out += ']';
  } else if (const JsonObject* members = value.if_object()) {
    std::map<std::string_view, const Json*> sorted;
    for (const auto& member : *members) sorted.emplace(member.key(), &member.value());
    out += '{';
    for (const auto& [key, member] : sorted) {
      appendJsonString(out, key);
      appendSorted(out, *member);
    }
    out += '}';
  } else {
    appendJson(out, value);
    out += ',';
  }
}

bool isLeftOut(const std::filesystem::path& path, int depth) {
  const std::string name = path.filename();
  if (name.starts_with('.') || name == "__pycache__") return true;
  const bool is_lock =
      name.ends_with(".lock") && exists(std::filesystem::path(path).replace_extension(".toml"));
  return is_lock || (depth == 0 && name.ends_with(".tar.gz"));
}

/// OpenSSL's newer interface would first set up its providers, which takes a tenth of a cold start.
class Sha256 {
 public:
  Sha256() { SHA256_Init(&state_); }

  void add(std::string_view bytes) { SHA256_Update(&state_, bytes.data(), bytes.size()); }

  std::string finish() {
    std::string digest(SHA256_DIGEST_LENGTH, '\0');
    SHA256_Final(reinterpret_cast<unsigned char*>(digest.data()), &state_);
    return digest;
  }

 private:
  SHA256_CTX state_{};
};

std::string inHex(const std::string& digest) {
  return fmt::format("{:02x}",
                     fmt::join(std::vector<std::uint8_t>(digest.begin(), digest.end()), ""));
}

/// A library may be far larger than the memory that the host otherwise needs.
std::string hashOfFile(const std::filesystem::path& path, std::size_t max_bytes) {
  Sha256 hash;
  readInBlocks(path, max_bytes, [&](std::string_view block) { hash.add(block); });
  return inHex(hash.finish());
}

}  // namespace

std::string sha256(std::string_view bytes) {
  Sha256 hash;
  hash.add(bytes);
  return hash.finish();
}

std::string hexSha256(std::string_view bytes) {
  return inHex(sha256(bytes));
}

std::string hashOfJson(const Json& value) {
  std::string text;
  appendSorted(text, value);
  return hexSha256(text);
}

std::vector<std::string> filesOfPlugin(const std::filesystem::path& folder,
                                       std::size_t max_bytes) try {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  std::size_t entries = 0;
  std::size_t bytes = 0;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
  for (; entry != fs::end(entry); ++entry) {
    if (isLeftOut(entry->path(), entry.depth())) {
      entry.disable_recursion_pending();
      continue;
    }
    if (entry->is_regular_file()) {
      bytes += entry->file_size();
      files.push_back(entry->path().lexically_relative(folder));
    }
    if (++entries > max_package_files || bytes > max_bytes ||
        std::cmp_greater_equal(entry.depth(), max_package_depth)) {
      throw Error(
          ErrorKind::usage,
          "{} is past the limit of {} files, {} or {} levels; give the plugin a folder of its own",
          folder.string(), max_package_files, formatSize(max_bytes), max_package_depth);
    }
  }
  std::ranges::sort(files);
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  throw Error(ErrorKind::usage, "cannot list {}: {}", folder.string(), error.code().message());
}

std::string hashOfPlugin(const std::filesystem::path& folder, std::size_t max_bytes) {
  std::string list;
  for (const std::string& name : filesOfPlugin(folder, max_bytes)) {
    list += hashOfFile(folder / name, max_bytes);
    list.append(isExecutable(folder / name) ? " x " : " - ").append(name).push_back('\0');
  }
  return hexSha256(list);
}

std::string stampOfPlugin(const std::filesystem::path& folder) {
  std::string stamp;
  for (const std::string& name : filesOfPlugin(folder)) {
    struct stat status{};
    stat((folder / name).c_str(), &status);
    stamp += fmt::format("{} {} {} {}.{}\n", name, status.st_ino, status.st_size,
                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return stamp;
}

}  // namespace mortise::loader
