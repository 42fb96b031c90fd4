#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include <openssl/ssl.h>

#include "base/system/descriptor.hpp"
#include "support/files.hpp"

namespace mortise::test {

/// Answers "secure" to a GET on each connection, under a self-signed certificate for 127.0.0.1.
class TlsServer {
 public:
  TlsServer();
  ~TlsServer();
  TlsServer(const TlsServer&) = delete;
  TlsServer& operator=(const TlsServer&) = delete;

  int port() const { return port_; }
  std::string url() const { return "https://127.0.0.1:" + std::to_string(port_); }

  /// The file's name is its subject's hash, so that its folder can be trusted too.
  const std::filesystem::path& certificate() const { return certificate_; }

 private:
  void certify();
  void serve(int socket) const;

  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_;
  TempFolder folder_;
  std::filesystem::path certificate_;
  Descriptor listener_;
  int port_ = 0;
  std::thread thread_;
};

}  // namespace mortise::test
