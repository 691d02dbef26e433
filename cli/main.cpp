// stepcast: needs neither CUDA nor GL. It hands the commands that do to its two siblings.

#include <fmt/format.h>
#include <unistd.h>

#include "cli/commands.hpp"
#include "cli/executable_folder.hpp"
#include "cli/run_main.hpp"

namespace stepcast {
namespace {

// The sibling takes this process's place, so its exit status and signals are the command's own.
void hand_over(const char* sibling, char** argv, std::string_view why_missing) {
  const std::filesystem::path path = executable_folder(argv[0]) / sibling;
  execv(path.c_str(), argv);
  throw UnavailableError(fmt::format("cannot start {}: {}", path.string(), why_missing));
}

void run(const Arguments& arguments, char** argv) {
  const auto on_gpu = [&] {
    hand_over("stepcast-cuda", argv,
              "this needs an NVIDIA GPU, and a build made with CUDA Toolkit 12.8 or newer");
  };
  switch (arguments.verb) {
    case Verb::predict: run_predict(arguments); break;
    case Verb::advise: run_advise(arguments); break;
    case Verb::sweep: run_sweep(arguments); break;
    case Verb::inspect: run_inspect(arguments); break;
    case Verb::ops: run_ops(arguments); break;
    case Verb::compare:
      arguments.against.empty() ? run_compare(arguments) : run_compare_against(arguments);
      break;
    case Verb::measure: on_gpu(); break;
    case Verb::validate: arguments.from.empty() ? on_gpu() : run_validate_from(arguments); break;
    case Verb::calibrate:
      arguments.inputs.empty() ? on_gpu() : run_calibrate_from(arguments);
      break;
    case Verb::gui: hand_over("stepcast-gui", argv, "this build has no workbench"); break;
  }
}

}  // namespace
}  // namespace stepcast

int main(int argc, char** argv) {
  return stepcast::run_main(argc, argv,
                            [&](const auto& arguments) { stepcast::run(arguments, argv); });
}
