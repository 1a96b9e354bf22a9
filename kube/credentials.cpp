#include "kube/credentials.hpp"

#include <fstream>
#include <iterator>
#include <system_error>

#include "kube/clock.hpp"

namespace burnin::kube {

std::string Material::read() const {
  if (file.empty()) return text;
  std::ifstream stream{file};
  if (!stream) throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
  return {std::istreambuf_iterator<char>{stream}, {}};
}

Identity Credentials::current(const std::stop_token& stop) {
  if (!user_.exec) {
    auto token = user_.token.read();
    token.erase(token.find_last_not_of(" \t\r\n") + 1);
    return {std::move(token), user_.certificate.read(), user_.key.read()};
  }
  const std::scoped_lock lock{mutex_};
  if (!fromPlugin_ || (fromPlugin_->expires && *fromPlugin_->expires <= now())) {
    fromPlugin_ = runExecPlugin(*user_.exec, stop);
  }
  return *fromPlugin_;
}

void Credentials::forget(const Identity& rejected) {
  const std::scoped_lock lock{mutex_};
  if (fromPlugin_ && fromPlugin_->token == rejected.token && fromPlugin_->key == rejected.key) {
    fromPlugin_.reset();
  }
}

}  // namespace burnin::kube
