#include "loader/mcp/oauth/assertion.hpp"

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/ecdsa.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <mortise/base64.hpp>
#include <mortise/text.hpp>

#include "base/error.hpp"
#include "loader/packages/digest.hpp"

namespace mortise::loader::mcp::oauth {
namespace {

constexpr int curve_bits = 256;

template <typename Handle, auto Free>
using OpenSslPtr = std::unique_ptr<Handle, decltype([](Handle* handle) { Free(handle); })>;

std::string base64Url(std::string_view bytes) {
  return replaceAll(replaceAll(replaceAll(encodeBase64(bytes), "+", "-"), "/", "_"), "=", "");
}

/// OpenSSL gives the two numbers in DER, and a JWT wants them side by side.
std::vector<unsigned char> asPlainNumbers(const std::vector<unsigned char>& der) {
  constexpr int size = curve_bits / 8;
  const unsigned char* next = der.data();
  const OpenSslPtr<ECDSA_SIG, ECDSA_SIG_free> signature(
      d2i_ECDSA_SIG(nullptr, &next, std::ssize(der)));
  std::vector<unsigned char> plain(std::size_t{2} * size);
  BN_bn2binpad(ECDSA_SIG_get0_r(signature.get()), plain.data(), size);
  BN_bn2binpad(ECDSA_SIG_get0_s(signature.get()), plain.data() + size, size);
  return plain;
}

}  // namespace

std::string codeChallengeFor(std::string_view verifier) {
  return base64Url(sha256(verifier));
}

std::string signedToken(const JsonObject& claims, const std::string& private_key_pem) {
  const OpenSslPtr<BIO, BIO_free> pem(BIO_new_mem_buf(private_key_pem.c_str(), -1));
  std::string no_passphrase;  // or OpenSSL would ask the terminal for one
  const OpenSslPtr<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(pem.get(), nullptr, nullptr, no_passphrase.data()));
  const bool is_curve =
      key && EVP_PKEY_base_id(key.get()) == EVP_PKEY_EC && EVP_PKEY_bits(key.get()) == curve_bits;
  if (!is_curve && (!key || EVP_PKEY_base_id(key.get()) != EVP_PKEY_RSA)) {
    throw Error(ErrorKind::usage,
                "oauth.private_key must be an RSA or P-256 key in PEM, with no passphrase");
  }

  const JsonObject header{{"alg", is_curve ? "ES256" : "RS256"}, {"typ", "JWT"}};
  const std::string text = base64Url(writeJson(header)) + '.' + base64Url(writeJson(claims));
  std::vector<unsigned char> signature(EVP_PKEY_size(key.get()));
  std::size_t size = signature.size();
  const OpenSslPtr<EVP_MD_CTX, EVP_MD_CTX_free> signer(EVP_MD_CTX_new());
  if (EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), signature.data(), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size()) != 1) {
    throw Error(ErrorKind::usage, "OpenSSL cannot sign with oauth.private_key");
  }
  signature.resize(size);
  if (is_curve) signature = asPlainNumbers(signature);
  return text + '.' + base64Url(std::string(signature.begin(), signature.end()));
}

}  // namespace mortise::loader::mcp::oauth
