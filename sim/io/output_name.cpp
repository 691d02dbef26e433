#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/ranges.hpp"
#include "model/text/words.hpp"
#include "sim/io/files.hpp"

namespace stepcast {
namespace {

constexpr auto known_extensions = names(
    // Text and tables
    "json", "jsonl", "ndjson", "yaml", "yml", "toml", "ini", "xml", "csv", "tsv", "txt", "md",
    "html", "htm", "xls", "xlsx", "ods", "parquet", "doc", "docx", "py",
    // Pictures
    "png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff", "svg", "pdf", "eps",
    // Other tools' traces and data
    "sqlite", "sqlite3", "db", "nsys-rep", "ncu-rep", "qdrep", "pftrace", "perfetto-trace", "pb",
    "pkl", "pickle", "pt", "pth", "npy", "npz", "h5", "safetensors",
    // Compression and archives
    "gz", "gzip", "zst", "zstd", "xz", "lzma", "bz2", "lz4", "br", "zip", "tar", "tgz", "7z",
    "rar");

std::string extension_of(const std::string& path) {
  std::filesystem::path name = normalized(path);
  if (name.extension() == ".gz") name = name.stem();
  return name.has_extension() ? name.extension().string().substr(1) : "";
}

}  // namespace

bool names_a_page(const std::string& path) {
  return contains(names("html", "htm"), extension_of(path));
}

void check_output_name(const std::string& path, FileFormat format, const Location& at,
                       bool may_be_page) {
  const std::string_view usual = enum_name(format);
  if (path == "-") {
    throw InputError(
        at,
        fmt::format("this is not written to standard output; name a file, such as out.{}", usual));
  }
  const std::string extension = extension_of(path);
  if (extension == usual || (format == FileFormat::yaml && extension == "yml")) return;
  if (format == FileFormat::html && names_a_page(path)) return;
  if (std::ranges::find(known_extensions, extension) == known_extensions.end()) return;
  throw InputError(
      at, fmt::format("this writes a .{0} file, not .{1}; end the name in .{0}{2}{3}", usual,
                      extension, format >= FileFormat::png ? "" : fmt::format(" or .{}.gz", usual),
                      may_be_page ? ", or in .html for a page" : ""));
}

}  // namespace stepcast
