#pragma once

#include <string>
#include <string_view>

#include "model/enums.hpp"
#include "model/error.hpp"

namespace stepcast {

// Replaces the file all at once, or leaves it as it was. A name that ends in .gz is compressed.
// It refuses a file that the command has read.
void write_file(const std::string& path, std::string_view content);

// Fails now if write_file would, so that a long run is not lost to a mistyped folder.
void check_writable(const std::string& path);

// Each is named by its usual extension.
enum class FileFormat { json, yaml, csv, png, html };

// Whether the name ends in .html or .htm.
bool names_a_page(const std::string& path);

// Throws an InputError at `at` if the path names no file, or if its extension promises another
// format than is written. A last ".gz" is always kept, and an unknown extension promises nothing.
// With `may_be_page`, the message also offers .html.
void check_output_name(const std::string& path, FileFormat format, const Location& at,
                       bool may_be_page = false);

}  // namespace stepcast
