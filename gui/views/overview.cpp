// What the details panel shows while nothing is selected.

#include <fmt/format.h>

#include "gui/look/text.hpp"
#include "gui/views/details.hpp"
#include "model/text/counted.hpp"
#include "model/text/quantity_text.hpp"
#include "model/workload/throughput.hpp"
#include "sim/what_if/memory_fit.hpp"

namespace stepcast {
namespace {

void write_memory(const Forecast& forecast) {
  const Bytes needed = forecast.prediction.peak_memory;
  const Bytes memory = forecast.machine.gpu.memory;
  if (!forecast.workload) {
    write_fact("Memory", fmt::format("{}; a trace does not show its need", to_text(memory)));
    return;
  }
  write_fact("Memory", fmt::format("{} of {}", to_text(needed), to_text(memory)));
  if (!fits_in(forecast.machine.gpu, forecast.prediction))
    write_note("It does not fit in the GPU's memory.", palette().warning);
}

std::vector<std::string> notes_of(const Study& study) {
  std::vector<std::string> notes = notes_on(*study.source().subject, study.forecast());
  const std::vector<std::string>& of_rewrites = study.forecast().program.notes;
  notes.insert(notes.end(), of_rewrites.begin(), of_rewrites.end());
  if (const Run* reference = study.run(Side::reference)) notes.push_back(reference->note);
  std::erase(notes, "");
  return notes;
}

}  // namespace

void draw_overview(const Study& study) {
  write_shortened(study.source().name(), font::heading);
  write_note("Click a kernel, a call or a gap for its details.", palette().accent);
  write_break();

  const auto& [gpu, host] = study.forecast().machine;
  write_fact("Input", study.source().subject->summary());
  const double kernels = study.forecast().prediction.breakdown.kernels;
  if (!study.source().is_trace()) write_fact("A step", counted(std::llround(kernels), "kernel"));
  write_fact("GPU", fmt::format("{} ({})", gpu.name, gpu.source));
  write_fact("Host", fmt::format("{} ({})", host.name, host.source));
  write_memory(study.forecast());
  if (const std::optional<Throughput>& throughput = study.forecast_run().throughput) {
    write_fact("Rate", describe(*throughput));
    for (const std::string& note : {mfu_formula(*throughput), std::string(whose_kernels)}) {
      write_break();
      write_note(note);
    }
  }
  for (const std::string& note : notes_of(study)) {
    write_break();
    write_note(note);
  }
}

}  // namespace stepcast
