#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sim/import/import.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name

namespace stepcast {

// A trace may be of any size, but a small file must not unpack without end. Real traces unpack to
// about 15 times their size, and their largest events have a few kilobytes.
struct ReadLimits {
  Bytes value = mebibytes(256);
  Bytes unpacked = mebibytes(2048);  // or else `ratio` times what has been read of the file
  double ratio = 200;
};

// A view that slides over a file's content, plain or gzip, so that little of it is in memory.
class FileWindow {
 public:
  explicit FileWindow(const std::string& path, ReadProgress progress = {}, ReadLimits limits = {});

  // What has been read and not yet consumed. A zero byte follows it.
  std::string_view text() const { return {buffer_.data() + begin_, end_ - begin_}; }
  void consume(std::size_t bytes) { begin_ += bytes; }

  // Lengthens the text, to twice its length or more, and moves it. False at the file's end.
  // Throws an InputError past a limit.
  bool extend();

  // Consumes up to the next of these JSON keys and its colon. Returns it, or else nothing.
  std::string_view skip_past_key(std::span<const std::string_view> keys);

  bool is_gzip() const;
  bool is_damaged() const { return damaged_; }  // in its gzip data, so far

 private:
  std::string path_;
  ReadProgress progress_;
  ReadLimits limits_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::uintmax_t file_size_ = 0;  // zero for a pipe
  Bytes unpacked_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool damaged_ = false;
};

}  // namespace stepcast
