#include "pinhole/base/encoding.h"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <algorithm>

namespace pinhole::text {
namespace {

const unsigned char* raw(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* writable(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

}  // namespace

// OpenSSL's newer calls first load every algorithm, which takes as long as the rest of a small `check`.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
std::string sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(writable(digest), &context);
  return digest;
}
#pragma GCC diagnostic pop

std::string hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out;
  out.reserve(bytes.size() * 2);
  for (const char byte : bytes) {
    out += digits[static_cast<unsigned char>(byte) >> 4];
    out += digits[static_cast<unsigned char>(byte) & 15];
  }
  return out;
}

std::string base64(std::string_view bytes) {
  std::string out((bytes.size() + 2) / 3 * 4 + 1, '\0');
  out.resize(EVP_EncodeBlock(writable(out), raw(bytes), static_cast<int>(bytes.size())));
  return out;
}

std::string base64url(std::string_view bytes) {
  auto out = base64(bytes);
  std::erase(out, '=');
  std::ranges::replace(out, '+', '-');
  std::ranges::replace(out, '/', '_');
  return out;
}

Result<std::string> from_base64(std::string_view encoded) {
  std::string compact(trim(encoded));
  std::erase_if(compact, [](char c) { return c == '\n' || c == '\r'; });
  const auto padding = compact.size() - std::min(compact.find('='), compact.size());
  std::string out(compact.size(), '\0');
  const int length = EVP_DecodeBlock(writable(out), raw(compact), static_cast<int>(compact.size()));
  if (length < 0 || padding > 2 || (padding > 0 && compact.back() != '=')) return fail("not valid base64");
  out.resize(length - padding);
  return out;
}

}  // namespace pinhole::text
