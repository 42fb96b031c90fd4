#include "host/net/tls_server.hpp"

#include <array>
#include <tuple>

#include <fmt/format.h>
#include <openssl/pem.h>
#include <sys/socket.h>

#include "base/concurrency/threads.hpp"
#include "support/http_server.hpp"

namespace mortise::test {
namespace {

template <typename Object, typename Result>
auto own(Object* object, Result (*release)(Object*)) {
  return std::unique_ptr<Object, Result (*)(Object*)>(object, release);
}

}  // namespace

TlsServer::TlsServer() : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  certify();
  std::tie(listener_, port_) = listenOnLoopback();
  thread_ = startThread([this] {
    while (const Descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      serve(socket.get());
    }
  });
}

TlsServer::~TlsServer() {
  ::shutdown(listener_.get(), SHUT_RDWR);
  thread_.join();
}

void TlsServer::certify() {
  const auto key = own(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const auto owned = own(X509_new(), X509_free);
  X509* const made = owned.get();
  X509_NAME* const name = X509_get_subject_name(made);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("127.0.0.1"), -1, -1, 0);
  X509_set_issuer_name(made, name);
  X509_gmtime_adj(X509_getm_notBefore(made), -3600);
  X509_gmtime_adj(X509_getm_notAfter(made), 3600);
  X509_set_pubkey(made, key.get());
  X509_sign(made, key.get(), EVP_sha256());
  SSL_CTX_use_certificate(context_.get(), made);
  SSL_CTX_use_PrivateKey(context_.get(), key.get());

  certificate_ = folder_.path() / fmt::format("{:08x}.0", X509_subject_name_hash(made));
  PEM_write_bio_X509(own(BIO_new_file(certificate_.c_str(), "w"), BIO_free).get(), made);
}

void TlsServer::serve(int socket) const {
  constexpr std::string_view answer =
      "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 6\r\n\r\nsecure";
  const auto tls = own(SSL_new(context_.get()), SSL_free);
  SSL_set_fd(tls.get(), socket);
  std::array<char, 4096> request{};
  if (SSL_accept(tls.get()) == 1 && SSL_read(tls.get(), request.data(), request.size()) > 0) {
    SSL_write(tls.get(), answer.data(), answer.size());
  }
}

}  // namespace mortise::test
