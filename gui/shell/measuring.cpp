#include "gui/shell/measuring.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "gui/shell/child_process.hpp"
#include "model/machine/machine_file.hpp"
#include "model/workload/workload_file.hpp"
#include "sim/trace/files.hpp"

namespace stepcast {
namespace {

namespace fs = std::filesystem;

constexpr int no_usable_gpu = 3;
constexpr const char* topic = "measure";

// The start of a path that no earlier measurement's files have.
std::string new_stem(const fs::path& folder, const OpenTab& tab) {
  fs::create_directories(folder);
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const std::string dated =
      fs::absolute(folder / fmt::format("{}-{:%Y%m%d-%H%M%S}", stem_of(tab.asked.input), now));
  std::string stem = dated;
  for (int n = 2; fs::exists(stem + ".yaml") || fs::exists(stem + ".machine.yaml"); ++n)
    stem = fmt::format("{}-{}", dated, n);
  return stem;
}

// As files, since choices hold nothing that a command line cannot say.
void choose_machine(Study& study, const Machine& machine, const std::string& stem) {
  if (study.forecast().machine == machine) return;
  Choices choices = study.choices();
  choices.overrides.gpu = choices.overrides.host = stem + ".machine.yaml";
  std::erase_if(choices.overrides.settings, is_machine_setting);
  write_file(choices.overrides.gpu, write_machine(machine));
  study.choose(choices);
}

std::string why_not_measurable(const Study& study) {
  if (!study.forecast().workload) {
    return "A trace tells what ran, but holds no program to run again. Make the change in your "
           "own job, record it again, and give that trace to \"Compare with…\".";
  }
  const Changes& changes = study.choices().changes;
  if (changes.host_speed != 1 || !changes.kernels.empty()) {
    return "A faster host or a faster kernel can be forecast, but there is none to run. Take that "
           "what-if off, and measure the rest.";
  }
  return "";
}

// One press of Measure.
struct MeasureOrder {
  int tab{};
  Choices choices;
  Workload workload;
  bool has_blocks = false;
  std::string stem;

  std::vector<std::string> command(const std::string& program, const std::string& files) const {
    std::vector<std::string> words{program, "measure", files + ".yaml", "-o", files + ".json.gz"};
    if (has_blocks) words.emplace_back("--blocks");
    return words;
  }
};

Notice how_to_measure_elsewhere(const MeasureOrder& order, const std::string& reason) {
  return {.tone = Notice::Tone::advice,
          .title = "This machine cannot measure",
          .text = fmt::format("Why: {}.\nOn a machine that can, run the command beside this file. "
                              "Then give the capture to \"Compare with…\".",
                              reason),
          .path = order.stem + ".yaml",
          .command = shell_line(order.command("stepcast", file_name_of(order.stem))),
          .topic = topic};
}

void show_measurement(Workbench& workbench, const MeasureOrder& order, const SharedRun& run) {
  OpenTab& tab = *workbench.find(order.tab);
  if (!tab.desk) return;  // its file has become a lesson
  Study& study = tab.desk->study;
  tab.lay_over(run);
  if (study.choices() == order.choices && study.forecast().workload == order.workload)
    choose_machine(study, run->machine, order.stem);
  workbench.notices.post({.title = fmt::format("Measured {} a step on the {}",
                                               to_text(run->step.median), run->machine.gpu.name),
                          .text = study.is_stale() ? "The settings have changed since it began."
                                                   : "The forecast is now for that machine.",
                          .path = order.stem + ".json.gz",
                          .topic = topic});
}

Errand::Ending measure(Workbench& workbench, const MeasureOrder& order, Errand& errand,
                       const Progress& progress) {
  const auto take_line = [&](const std::string& line) {
    const bool is_prefixed = line.starts_with("measure: ") || line.starts_with("stepcast: ");
    errand.say(is_prefixed ? line.substr(line.find(' ') + 1) : line);
  };
  const int status = run_child(order.command(workbench.surroundings().cuda_program, order.stem),
                               take_line, progress);
  const std::string said = fmt::to_string(fmt::join(errand.lines(), "\n"));
  if (status == no_usable_gpu)
    return [&, order, said] { workbench.notices.post(how_to_measure_elsewhere(order, said)); };
  if (status != 0)
    throw std::runtime_error(fmt::format("stepcast-cuda ended with status {}.\n{}", status, said));
  return [&, order, run = open_recording(order.stem + ".json.gz")] {
    show_measurement(workbench, order, run);
  };
}

// A capture from elsewhere judges the forecast only once both are of the same machine.
void offer_machine(Workbench& workbench, int id, const Machine& machine) {
  workbench.notices.post(
      {.tone = Notice::Tone::advice,
       .title = "That capture is of another machine",
       .text = fmt::format("It ran this workload on the {}, with a host of its own. Forecast for "
                           "that machine to see the forecast's error.",
                           machine.gpu.name),
       .offer = "Use its machine",
       .accept = [&workbench, id, machine] {
         const OpenTab* tab = workbench.find(id);
         if (tab == nullptr || !tab->desk) return;
         choose_machine(tab->desk->study, machine,
                        new_stem(workbench.surroundings().measurements, *tab));
       }});
}

void show_recording(Workbench& workbench, int id, const SharedRun& run) {
  OpenTab* tab = workbench.find(id);
  if (tab == nullptr || !tab->desk) return;
  tab->lay_over(run);
  workbench.notices.withdraw(topic);
  const Forecast& forecast = tab->desk->study.forecast();
  if (run->workload && run->workload == forecast.workload && run->machine != forecast.machine)
    offer_machine(workbench, id, run->machine);
}

}  // namespace

void start_measuring(Workbench& workbench) {
  const OpenTab& tab = *workbench.current();
  const Study& study = tab.desk->study;
  if (const std::string why = why_not_measurable(study); !why.empty()) {
    workbench.notices.post({.tone = Notice::Tone::advice,
                            .title = "This cannot be measured",
                            .text = why,
                            .topic = topic});
    return;
  }

  const MeasureOrder order{.tab = tab.id,
                           .choices = study.choices(),
                           .workload = study.forecast().workload.value_or(Workload{}),
                           .has_blocks = !study.forecast_run().blocks.empty(),
                           .stem = new_stem(workbench.surroundings().measurements, tab)};
  write_file(order.stem + ".yaml", write_workload(order.workload));
  if (!fs::exists(workbench.surroundings().cuda_program)) {
    workbench.notices.post(how_to_measure_elsewhere(
        order, "this build has no stepcast-cuda, which needs the CUDA Toolkit"));
    return;
  }
  workbench.notices.withdraw(topic);
  workbench.start({Errand::Kind::measure, tab.id, "Measuring " + tab.name(), "Measuring failed"},
                  [&workbench, order](Errand& errand, const Progress& progress) {
                    return measure(workbench, order, errand, progress);
                  });
}

void compare_with(Workbench& workbench, int tab, const std::string& path) {
  const std::string name = file_name_of(path);
  const TraceChoice choice = workbench.find(tab)->expanded.trace.choice;
  workbench.start({Errand::Kind::compare, tab, "Reading " + name, name + " cannot be compared"},
                  [&workbench, tab, path, choice](Errand&, Progress& progress) {
                    const SharedRun run = open_recording(path, choice, reporting_to(progress));
                    return [&workbench, tab, run] { show_recording(workbench, tab, run); };
                  });
}

}  // namespace stepcast
