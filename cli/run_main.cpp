#include "cli/run_main.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "model/text/printable.hpp"

namespace stepcast {
namespace {

enum ExitStatus { done = 0, check_failed = 1, bad_input = 2, unavailable = 3, internal_error = 70 };

int report(const char* prefix, const char* message, ExitStatus status) {
  fmt::print(stderr, "{}{}\n", prefix, printable_lines(message));
  return status;
}

}  // namespace

int run_main(int argc, const char* const* argv,
             const std::function<void(const Arguments&)>& command) {
  try {
    if (const auto arguments = parse_arguments(argc, argv)) command(*arguments);
    if (std::fflush(stdout) != 0) throw InputError({"stepcast"}, "the output cannot be written");
    return done;
  } catch (const CheckFailed& failure) {
    std::fflush(stdout);
    return report("stepcast: ", failure.what(), check_failed);
  } catch (const InputError& error) {
    return report("", error.what(), bad_input);
  } catch (const UnavailableError& error) {
    return report("stepcast: ", error.what(), unavailable);
  } catch (const std::bad_alloc&) {
    return report("stepcast: ", "this input needs more memory than the host has", bad_input);
  } catch (const std::exception& error) {
    return report("stepcast: internal error: ", error.what(), internal_error);
  }
}

std::filesystem::path executable_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace stepcast
