#pragma once

#include <memory>
#include <string>

#include "cli/arguments.hpp"
#include "model/op_table/op_table.hpp"
#include "report/page/page.hpp"
#include "sim/import/import.hpp"

namespace stepcast {

// Reading and saving files, with what a command says about that on stderr.

// The bar is wiped when the result goes.
ReadProgress reading_bar(const std::string& path);

// Warns of what was repaired.
Trace read_trace(const std::string& path);

// Warns of the columns that it does not read, since one may be a misspelt size.
OpTable load_op_table(const std::string& path);

// The command's input.
std::unique_ptr<Subject> subject_of(const Arguments& arguments);

// At the path that -o gives.
void save_page(const Page& page, const Arguments& arguments);

// Says how to use what -o has saved at `output`, or else that nothing was saved.
void say_saved(const std::string& output, std::string_view what, std::string_view flags);

}  // namespace stepcast
