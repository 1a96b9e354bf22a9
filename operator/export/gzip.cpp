#include "operator/export/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

namespace burnin {

std::string gzip(const std::function<void(const TextSink&)>& write) {
  constexpr int kWindowWithGzipHeader = MAX_WBITS + 16;
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kWindowWithGzipHeader, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc{};
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> ender{&stream, deflateEnd};

  std::string compressed;
  std::array<char, 16 << 10> buffer{};
  const auto feed = [&](std::string_view text, int flush) {
    stream.next_in = reinterpret_cast<const Bytef*>(text.data());
    stream.avail_in = static_cast<uInt>(text.size());
    do {
      stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
      stream.avail_out = buffer.size();
      deflate(&stream, flush);
      compressed.append(buffer.data(), buffer.size() - stream.avail_out);
    } while (stream.avail_out == 0);
  };
  write([&](std::string_view text) { feed(text, Z_NO_FLUSH); });
  feed({}, Z_FINISH);
  return compressed;
}

}  // namespace burnin
