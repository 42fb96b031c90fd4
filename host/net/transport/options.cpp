#include "net/transport/options.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

#include <fmt/format.h>
#include <unistd.h>

#include <mortise/text.hpp>

#include "base/version.hpp"
#include "net/token.hpp"

namespace mortise::net {
namespace {

/// Null if the variable is unset or empty, which is also how libcurl is told "none".
const char* settingFromEnvironment(const char* name) {
  const char* const value = std::getenv(name);
  return value && *value != '\0' ? value : nullptr;
}

void checkHeader(std::string_view name, std::string_view value) {
  // Neither message quotes what may be a key.
  if (!isToken(name)) {
    throw TransferError("a header's name is empty, or has a space, a colon or a line break", false);
  }
  if (std::ranges::any_of(value, [](char c) { return c == '\r' || c == '\n' || c == '\0'; })) {
    throw TransferError(
        fmt::format("the header {} has a line break or a zero byte in its value; remove it", name),
        false);
  }
}

/// Whether a header frames the body. Those are left to libcurl, since a wrong one would garble the
/// next request on the same connection.
bool isFraming(std::string_view name) {
  return equalsIgnoringCase(name, "Content-Length") ||
         equalsIgnoringCase(name, "Transfer-Encoding") || equalsIgnoringCase(name, "Expect");
}

void addLine(HeaderList& list, const char* line) {
  curl_slist* const first = curl_slist_append(list.get(), line);
  if (!first) throw std::bad_alloc();
  if (!list) list.reset(first);
}

/// To libcurl, "Name:" leaves out a header of its own, and "Name;" sends an empty one.
HeaderList listHeaders(const Headers& headers) {
  HeaderList list;
  addLine(list, "Expect:");
  if (!findHeader(headers, "Content-Type")) addLine(list, "Content-Type:");

  std::string line;
  for (const auto& [name, value] : headers) {
    checkHeader(name, value);
    if (isFraming(name)) continue;
    const std::string_view content = trim(value);
    addLine(list, line.assign(name).append(content.empty() ? ";" : ": ").append(content).c_str());
  }
  return list;
}

void setMethod(CURL* handle, const Request& request) {
  const std::string_view method = request.method;
  if (!isToken(method)) throw TransferError("the method must be one word, such as POST", false);
  if (method == "HEAD") {
    curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    return;
  }
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  const std::string_view body = request.body;
  if (!body.empty() || method == "POST" || method == "PUT" || method == "PATCH") {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, body.empty() ? "" : body.data());
  }
}

/// libcurl reads the usual proxy variables itself, but ignores HTTP_PROXY, because a client of a
/// CGI program can set it. We honour it unless REQUEST_METHOD shows that this is such a program.
void setProxy(CURL* handle, const Request& request, const Url& url) {
  if (url.isLoopback() || request.admits) {
    curl_easy_setopt(handle, CURLOPT_PROXY, "");
  } else if (!url.isSecure() && !std::getenv("http_proxy") && !std::getenv("REQUEST_METHOD")) {
    curl_easy_setopt(handle, CURLOPT_PROXY, settingFromEnvironment("HTTP_PROXY"));
  }
  curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
}

/// The system's CA bundle. Null if libcurl knows of none, or it cannot be read.
const char* systemBundle() {
  static const char* const bundle = [] {
    const char* const path = curl_version_info(CURLVERSION_NOW)->cainfo;
    return path && ::access(path, R_OK) == 0 ? path : nullptr;
  }();
  return bundle;
}

/// The CA bundle that the user chose, or null. A variable that names the system's bundle is
/// skipped: container images often set both to that, and a user then changes only one.
const char* chosenBundle() {
  for (const char* const name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const char* const path = settingFromEnvironment(name);
    if (path && (!systemBundle() || std::string_view(path) != systemBundle())) return path;
  }
  return nullptr;
}

void setTrust(CURL* handle) {
  const char* const bundle = chosenBundle();
  if (bundle) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, bundle);
    curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, bundle);
  }
  // With no folder, libcurl keeps the parsed bundle, and a new connection is six times cheaper.
  const char* const folder = settingFromEnvironment("SSL_CERT_DIR");
  if (folder || bundle || systemBundle()) {
    curl_easy_setopt(handle, CURLOPT_CAPATH, folder);
    curl_easy_setopt(handle, CURLOPT_PROXY_CAPATH, folder);
  }
}

void setConstants(CURL* handle) {
  static const std::string& user_agent = *new std::string(fmt::format("mortise/{}", version()));
  curl_easy_setopt(handle, CURLOPT_USERAGENT, user_agent.c_str());
  curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  // Without this, giving up on a slow name server would hold up every transfer of the group.
  curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
  // A connection for each transfer: one that breaks or stalls takes no other with it.
  curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  // A model may think for minutes, and routers forget a connection that stays silent.
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  // The smallest there is, since each run that waits for its model may hold it.
  curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, long{16 * kibibyte});
}

}  // namespace

HeaderList setOptions(CURL* handle, const Request& request, const Url& url) {
  HeaderList headers = listHeaders(request.headers);
  setMethod(handle, request);
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_CURLU, url.handle());
  setProxy(handle, request, url);
  if (url.isSecure() || !url.isLoopback()) setTrust(handle);  // a proxy may speak TLS too
  setConstants(handle);
  return headers;
}

}  // namespace mortise::net
