#include "cli/files.hpp"

#include <fmt/ranges.h>

#include "cli/progress_bar.hpp"
#include "model/text/read_file.hpp"
#include "report/wording.hpp"
#include "sim/io/files.hpp"
#include "sim/io/paths.hpp"

namespace stepcast {

ReadProgress reading_bar(const std::string& path) {
  const std::string stage = "Reading " + shortened(file_name_of(path), 30);
  return [stage, bar = std::make_shared<ProgressBar>(stage)](double share) {
    bar->show(stage, share);
  };
}

Trace read_trace(const std::string& path) {
  Trace trace = import_trace(path, reading_bar(path));
  for (const Repair& repair : trace.repairs)
    fmt::print(stderr, "{}: warning: {}\n", path, repair.what);
  return trace;
}

OpTable load_op_table(const std::string& path) {
  OpTable table = parse_op_table(read_file(path), path);
  if (!table.ignored_columns.empty()) {
    fmt::print(stderr, "{}: warning: these columns are not read: {:?}\n", path,
               fmt::join(table.ignored_columns, ", "));
  }
  return table;
}

std::unique_ptr<Subject> subject_of(const Arguments& arguments) {
  const std::string& path = arguments.inputs.front();
  return open_subject(path, arguments.trace, reading_bar(path));
}

void save_page(const Page& page, const Arguments& arguments) {
  write_file(arguments.output, page.html());
  fmt::print(stderr, "saved {}; open it in a browser\n", arguments.output);
}

void say_saved(const std::string& output, std::string_view what, std::string_view flags) {
  std::fflush(stdout);
  output.empty() ? fmt::print(stderr, "nothing was saved; -o FILE keeps {}\n", what)
                 : fmt::print(stderr, "saved {}; use it with {}\n", output, flags);
}

}  // namespace stepcast
