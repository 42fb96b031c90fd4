#include "loader/mcp/oauth/login_file.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>

#include "base/error.hpp"
#include "base/json_codec.hpp"
#include "base/system/file.hpp"
#include "base/system/user_folders.hpp"
#include "loader/packages/digest.hpp"

namespace mortise::loader::mcp::oauth {
namespace {

std::filesystem::path folderOfLogins() {
  const auto state = stateFolder();
  return state ? *state / "logins" : std::filesystem::path();
}

std::string nameOfLoginFile(const std::string& scope) {
  return hexSha256(scope) + ".json";
}

}  // namespace

// A person's login outlasts a new secret, but a client that acts as itself is known by nothing
// else.
std::string identityOf(const manifest::ServerSettings& server) {
  const manifest::OAuthSettings& oauth = server.oauth;
  const std::string proof = oauth.client_credentials ? oauth.client_secret + oauth.private_key : "";
  return hashOfJson(
      JsonArray{server.url, oauth.client_id, oauth.issuer, toJsonArray(oauth.scopes), proof});
}

LoginFile::LoginFile(const manifest::ServerSettings& server, const std::string& scope)
    : path_(folderOfLogins()) {
  if (!path_.empty()) path_ = path_ / identityOf(server) / nameOfLoginFile(scope);
}

Login LoginFile::read() const {
  if (std::error_code ignored; !exists(path_, ignored)) return {};
  return decodeJson<Login>(tryParseJson(readFile(path_, mebibyte)).value_or(nullptr));
}

void LoginFile::write(const Login& login) const {
  replaceFile(path_, encodeText(login), S_IRUSR | S_IWUSR);
}

Descriptor LoginFile::lock() const {
  if (path_.empty())
    throw Error(ErrorKind::usage, "there is no place for tokens; set XDG_STATE_HOME or HOME");
  const std::filesystem::path folder = path_.parent_path();
  std::error_code ignored;  // opening it says what is wrong
  create_directories(folder, ignored);
  for (const std::filesystem::path& own : {folder, folder.parent_path()}) {
    permissions(own, std::filesystem::perms::owner_all, ignored);
  }
  // The file is replaced when it is written, so the lock is on one beside it.
  const auto file = std::filesystem::path(path_).replace_extension(".lock");
  Descriptor lock(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  while (!lock || flock(lock.get(), LOCK_EX) != 0) {
    if (!lock || errno != EINTR)
      throw Error(ErrorKind::usage, "cannot keep tokens in {}: {}", folder.string(),
                  describeErrno(errno));
  }
  return lock;
}

bool hasLogins(const manifest::ServerSettings& server) {
  std::error_code ignored;
  const std::filesystem::path logins = folderOfLogins();
  return !logins.empty() &&
         std::ranges::any_of(
             std::filesystem::directory_iterator(logins / identityOf(server), ignored),
             [](const auto& entry) { return entry.path().extension() == ".json"; });
}

void eraseLogins(const std::string& scope) {
  std::error_code error;
  for (const auto& server : std::filesystem::directory_iterator(folderOfLogins(), error)) {
    std::filesystem::path file = server.path() / nameOfLoginFile(scope);
    if (!remove(file, error) && error)
      throw Error(ErrorKind::store, "cannot erase {}: {}", file.string(), error.message());
    remove(file.replace_extension(".lock"), error);
  }
}

}  // namespace mortise::loader::mcp::oauth
