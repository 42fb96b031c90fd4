#include "readers/office/package.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <zip.h>

#include "base/units.hpp"
#include "formats/blocks.hpp"

namespace mortise::readers {
namespace {

constexpr std::size_t max_unpacked_bytes = 512 * mebibyte;

[[noreturn]] void failAsDamaged() {
  throw formats::Unreadable("it is damaged or cut short");
}

}  // namespace

void Relationships::add(Relationship link) {
  indexes_by_id_.emplace(link.id, links_.size());
  links_.push_back(std::move(link));
}

std::string Relationships::withId(std::string_view id) const {
  const auto found = indexes_by_id_.find(id);
  return found == indexes_by_id_.end() ? "" : links_[found->second].target;
}

std::string Relationships::ofType(std::string_view type) const {
  const auto found = std::ranges::find(links_, type, &Relationship::type);
  return found == links_.end() ? "" : found->target;
}

void Package::Close::operator()(zip* archive) const {
  zip_discard(archive);
}

Package::Package(std::string_view bytes) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
  if (archive_) return;
  zip_source_free(source);
  failAsDamaged();
}

std::string Package::unpack(const std::string& part) {
  zip_stat_t facts;
  if (part.empty()) return {};
  // The exact name is found by its hash, and any other by going through them all.
  if (zip_stat(archive_.get(), part.c_str(), 0, &facts) != 0 &&
      zip_stat(archive_.get(), part.c_str(), ZIP_FL_NOCASE, &facts) != 0) {
    return {};
  }
  if (facts.size > max_unpacked_bytes - unpacked_) {
    throw formats::Unreadable(
        fmt::format("it unpacks to over {}; split it", formatSize(max_unpacked_bytes)));
  }
  unpacked_ += facts.size;

  // The stated size may lie, so no more than one byte past it is ever unpacked.
  std::string bytes(facts.size + 1, '\0');
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive_.get(), facts.index, 0), zip_fclose);
  if (!file || std::cmp_not_equal(zip_fread(file.get(), bytes.data(), bytes.size()), facts.size)) {
    failAsDamaged();
  }
  bytes.pop_back();
  if (char extra = 0; zip_fread(file.get(), &extra, 1) != 0) failAsDamaged();  // or its checksum is
  return bytes;
}

XmlStream Package::requiredXml(const std::string& part) {
  std::string text = unpack(part);
  if (text.empty()) failAsDamaged();
  return {std::move(text), part};
}

bool Package::hasPictures() const {
  for (zip_int64_t index = zip_get_num_entries(archive_.get(), 0); index-- > 0;) {
    const char* name = zip_get_name(archive_.get(), static_cast<zip_uint64_t>(index), 0);
    if (name && (std::strstr(name, "/media/") || std::strstr(name, "Pictures/"))) return true;
  }
  return false;
}

Relationships Package::relationshipsOf(const std::string& part) {
  const std::filesystem::path path = part;
  XmlStream stream = xml(path.parent_path() / "_rels" / (path.filename().string() + ".rels"));
  Relationships links;
  while (const Node link = stream.next("Relationship")) {
    const std::string_view type = link.attribute("Type");
    const std::filesystem::path target = "/" / path.parent_path() / link.attribute("Target");
    links.add({std::string(link.attribute("Id")), std::string(type.substr(type.rfind('/') + 1)),
               target.lexically_normal().relative_path()});
  }
  return links;
}

}  // namespace mortise::readers
