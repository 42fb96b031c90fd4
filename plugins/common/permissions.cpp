#include "common/permissions.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <mortise/text.hpp>

namespace mortise::common {
namespace {

constexpr const char* acl_name = "system.posix_acl_access";

/// The kernel drops or renews these at any write.
constexpr auto of_contents =
    std::to_array<std::string_view>({"security.capability", "security.evm", "security.ima"});

std::optional<std::string> attributeOf(int file, const char* name) {
  std::string value(XATTR_SIZE_MAX, '\0');
  const ssize_t size = ::fgetxattr(file, name, value.data(), value.size());
  if (size < 0) return std::nullopt;
  return value.substr(0, static_cast<std::size_t>(size));
}

/// One that `old` lacks is removed, as is the ACL that a new file gets from its folder.
bool copyAttribute(int old, int file, const char* name) {
  const std::optional<std::string> value = attributeOf(old, name);
  if (!value && errno != ENODATA) return errno == ENOTSUP;
  if (value == attributeOf(file, name)) return true;  // to set even the same label may be forbidden
  return (value ? ::fsetxattr(file, name, value->data(), value->size(), 0)
                : ::fremovexattr(file, name)) == 0;
}

bool copyAttributes(int old, int file) {
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t size = ::flistxattr(old, names.data(), names.size());
  if (size < 0) return errno == ENOTSUP;
  names.resize(static_cast<std::size_t>(size));
  for (const std::string_view name : split(names, '\0')) {
    if (name.empty() || name == acl_name || std::ranges::count(of_contents, name) > 0) continue;
    if (!copyAttribute(old, file, std::string(name).c_str())) return false;
  }
  return copyAttribute(old, file, acl_name);  // last, since it may take our right to set the others
}

}  // namespace

bool copyPermissions(int old, int file) {
  struct stat status{};
  if (::fstat(old, &status) != 0) return false;
  // Only root may give a file away. If not even the group can stay, the new one gets no rights.
  const bool same_group = ::fchown(file, status.st_uid, status.st_gid) == 0 ||
                          ::fchown(file, static_cast<uid_t>(-1), status.st_gid) == 0;
  return copyAttributes(old, file) &&
         ::fchmod(file, status.st_mode & (S_IRWXU | S_IRWXO | (same_group ? S_IRWXG : 0))) == 0;
}

}  // namespace mortise::common
