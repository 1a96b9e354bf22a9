#include "workloads/ssh_key.hpp"

#include <openssl/ec.h>
#include <openssl/pem.h>

#include <memory>
#include <stdexcept>

namespace burnin::workloads {

std::string newSshKey() {
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{EVP_EC_gen("P-521"), &EVP_PKEY_free};
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem{BIO_new(BIO_s_mem()), &BIO_free};
  if (!key || !pem ||
      PEM_write_bio_PrivateKey_traditional(pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr) !=
          1) {
    throw std::runtime_error("OpenSSL could not make an SSH key");
  }
  char* text = nullptr;
  const auto length = BIO_get_mem_data(pem.get(), &text);
  return {text, static_cast<size_t>(length)};
}

}  // namespace burnin::workloads
