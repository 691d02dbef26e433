#include "sim/import/file_window.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "model/error.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {
namespace {

// Small enough to be parsed while it is still in the CPU's cache.
constexpr std::size_t chunk = std::size_t{1} << 17;

[[noreturn]] void fail_to_read(const std::string& path) {
  throw InputError({path}, "cannot be read: " + std::generic_category().message(errno));
}

// The length of `"key":` at the start of the text, or zero.
std::size_t length_of_key(std::string_view text, std::string_view key) {
  if (!text.substr(1).starts_with(key) || !text.substr(1 + key.size()).starts_with('"')) return 0;
  const std::size_t colon = text.find_first_not_of(" \t\r\n", key.size() + 2);
  return colon != std::string_view::npos && text[colon] == ':' ? colon + 1 : 0;
}

}  // namespace

FileWindow::FileWindow(const std::string& path, ReadProgress progress, ReadLimits limits)
    : path_(path),
      progress_(std::move(progress)),
      limits_(limits),
      file_(gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) fail_to_read(path);
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(path, failure);
  if (!failure) file_size_ = size;
  extend();
}

bool FileWindow::extend() {
  const std::size_t kept = end_ - begin_;
  if (Bytes{real(kept)} >= limits_.value) {
    throw InputError(
        {path_}, fmt::format("one value in it is over {} long; it is damaged, so record it again",
                             to_text(limits_.value)));
  }
  std::memmove(buffer_.data(), buffer_.data() + begin_, kept);
  const std::size_t wanted = std::max(chunk, kept);
  if (buffer_.size() <= kept + wanted) buffer_.resize(kept + wanted + 1);
  const std::size_t got = damaged_ ? 0 : gzfread(buffer_.data() + kept, 1, wanted, file_.get());
  begin_ = 0;
  end_ = kept + got;
  buffer_[end_] = '\0';

  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail_to_read(path_);
  damaged_ = status != Z_OK;

  // A pipe does not tell how much has been read.
  const Bytes read{real(gzoffset(file_.get()))};
  unpacked_ += Bytes{real(got)};
  if (read.value > 0 && unpacked_ > std::max(limits_.unpacked, read * limits_.ratio)) {
    throw InputError({path_}, fmt::format("it unpacks to more than {}, and {} times its size; if "
                                          "that is right, unpack it with gunzip first",
                                          to_text(limits_.unpacked), limits_.ratio));
  }
  if (progress_ && file_size_ > 0) progress_(std::min(1.0, read.value / real(file_size_)));
  return got > 0;
}

std::string_view FileWindow::skip_past_key(std::span<const std::string_view> keys) {
  constexpr std::size_t longest_key = 64;  // with its quotes and the space before its colon
  for (;;) {
    const std::string_view all = text();
    for (auto at = all.find('"'); at != std::string_view::npos; at = all.find('"', at + 1)) {
      for (const std::string_view key : keys) {
        if (const std::size_t length = length_of_key(all.substr(at), key)) {
          consume(at + length);
          return key;
        }
      }
    }
    consume(all.size() - std::min(all.size(), longest_key));
    if (!extend()) return {};
  }
}

bool FileWindow::is_gzip() const { return gzdirect(file_.get()) == 0; }

}  // namespace stepcast
