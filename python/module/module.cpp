// stepcast._core: the command line's own arguments in, and its JSON out.

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "cli/commands.hpp"
#include "cli/files.hpp"
#include "cli/run_main.hpp"
#include "model/files/command_files.hpp"
#include "report/json.hpp"

namespace stepcast {
namespace {

Arguments arguments_in(std::vector<std::string> words) {
  words.insert(words.begin(), {"stepcast", "predict"});
  const std::vector<const char*> argv = mapped(words, &std::string::c_str);
  std::optional<Arguments> parsed = parse_arguments(static_cast<int>(argv.size()), argv.data());
  if (!parsed) throw InputError({"stepcast.predict"}, "it was asked for help, and not a forecast");
  return start_command(std::move(*parsed));
}

std::string predict_as_json(std::vector<std::string> words) {
  const CommandFiles files;
  const Arguments arguments = arguments_in(std::move(words));
  return json_text(json_of(predicted_report(*subject_of(arguments), arguments)));
}

// The JSON, and the page.
std::vector<std::string> predict_as_page(std::vector<std::string> words) {
  const CommandFiles files;
  const Arguments arguments = arguments_in(std::move(words));
  const auto subject = subject_of(arguments);
  const Report report = predicted_report(*subject, arguments);
  return {json_text(json_of(report)),
          forecast_page(*subject, report, advice_for(*subject, arguments), arguments).html()};
}

}  // namespace
}  // namespace stepcast

NB_MODULE(_core, module) {
  const nanobind::exception<stepcast::InputError> error(module, "InputError", PyExc_ValueError);
  module.def("predict", stepcast::predict_as_json);
  module.def("page", stepcast::predict_as_page);
}
