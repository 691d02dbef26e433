// The what-if panel's sliders and choices.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gui/look/slider.hpp"
#include "gui/look/widgets.hpp"
#include "gui/panels/panels.hpp"
#include "model/machine/machine_file.hpp"
#include "model/machine/presets.hpp"

namespace stepcast {
namespace {

constexpr Bandwidth terabytes_per_second(double count) { return {count * 1e12}; }

template <class Q>
bool adjust_quantity(const char* label, const char* key, Q value, SliderRange<Q> range,
                     Choices& wanted) {
  if (!slider(label, value, range)) return false;
  wanted.set_unless(value == range.marked, key, to_file_text(value));
  return true;
}

// Four sizes to each doubling, such as 4096, 5120, 6144 and 7168.
std::int64_t round_size(double size) {
  const auto doubling = std::bit_floor(static_cast<std::uint64_t>(size));
  const auto stride = std::max<std::int64_t>(1, static_cast<std::int64_t>(doubling / 4));
  return std::llround(size / real(stride)) * stride;
}

bool adjust_size(const char* label, const char* unit, const char* key, std::int64_t size,
                 SliderRange<double> range, Choices& wanted) {
  double value = real(size);
  const SliderMove move = slider(label, fmt::format("{} {}", size, unit), value, range);
  if (move == SliderMove::none) return false;
  const std::int64_t most = std::llround(std::max(range.most, range.marked));
  size = move == SliderMove::typed ? std::llround(value) : std::min(round_size(value), most);
  wanted.set_unless(value == range.marked, key, std::to_string(size));
  return true;
}

void adjust_factor(const char* label, double& factor) {
  slider(label, fmt::format("{:.3g}×", factor), factor, {0.125, 16, 1});
  factor = std::clamp(factor, 1e-3, 1e3);
}

// The default machine with the settings, and without what a change such as host=2x makes of it.
Machine as_set(const Defaults& defaults, const Choices& wanted) {
  return with_settings(defaults.machine(), wanted.overrides.settings);
}

void adjust_precision(Precision now, Precision defaults, Choices& wanted) {
  auto chosen = static_cast<std::size_t>(now);
  if (!segments(enum_names<Precision>(), chosen, ImGui::GetContentRegionAvail().x)) return;
  const auto precision = static_cast<Precision>(chosen);
  wanted.set_unless(precision == defaults, "precision", std::string(enum_name(precision)));
  wanted.changes.precision.reset();
}

// Learned positions end somewhere.
std::int64_t longest_sequence_of(const Workload& workload) {
  if (workload.pytorch && workload.pytorch->model.rotary_size == 0)
    return workload.pytorch->model.positions;
  const auto table = std::ranges::find(workload.layers, Layer::Kind::positions, &Layer::kind);
  return table != workload.layers.end() ? table->count
                                        : std::max<std::int64_t>(32'768, workload.sequence);
}

// A slider shows a workload's value after any change to it, so moving it takes the change's place.
void adjust_workload(const Workload& now, const Workload& defaults, Choices& wanted) {
  Changes& changes = wanted.changes;
  if (now.experiment && defaults.experiment) {
    const bool is_pair = now.experiment->kind == Experiment::Kind::overlap;
    const auto size_in = [&](const Experiment& each) {
      return is_pair ? each.beside[1].size : each.size;
    };
    const double size = real(size_in(*defaults.experiment));
    adjust_size(is_pair ? "Second size" : "Size", "elements",
                is_pair ? "experiment.second_size" : "experiment.size", size_in(*now.experiment),
                {std::max(size / 64, 1.0), std::max(size * 16, 65536.0), size}, wanted);
  } else {
    const bool has_tokens = defaults.sequence > 1;
    const SliderRange<double> batches{has_tokens ? 1.0 : 8, has_tokens ? 512.0 : 131072,
                                      real(defaults.batch)};
    if (adjust_size("Batch", "samples", "batch", now.batch, batches, wanted)) changes.batch = 1;
    if (has_tokens)
      adjust_size("Sequence", "tokens", "sequence", now.sequence,
                  {16, real(longest_sequence_of(defaults)), real(defaults.sequence)}, wanted);
    if (adjust_quantity("Prepare a batch", "pipeline.prepare", now.pipeline.prepare,
                        {Seconds{}, milliseconds(100), defaults.pipeline.prepare}, wanted)) {
      changes.prepare_speed = 1;
      changes.prepare_overlap = false;
    }
  }
  adjust_precision(now.precision, defaults.precision, wanted);
}

void adjust_trace(Changes& changes) {
  adjust_factor("Batch", changes.batch);
  adjust_factor("Speed of preparing", changes.prepare_speed);
  constexpr std::array<std::optional<DType>, 5> types{std::nullopt, DType::tf32, DType::bf16,
                                                      DType::fp16, DType::fp8};
  auto chosen =
      static_cast<std::size_t>(std::ranges::find(types, changes.precision) - types.begin());
  if (segments(names("traced", "tf32", "bf16", "fp16", "fp8"), chosen,
               ImGui::GetContentRegionAvail().x))
    changes.precision = types.at(chosen);
}

// In columns, so that all are in sight at once.
void list_presets(Choices& wanted) {
  constexpr int columns = 3;
  const std::span<const Preset> all = presets();
  const std::int64_t rows = divide_up(std::ssize(all), columns);
  if (!ImGui::BeginTable("presets", columns, ImGuiTableFlags_SizingFixedSame)) return;
  for (std::int64_t cell = 0; cell < rows * columns; ++cell) {
    ImGui::TableNextColumn();
    const std::int64_t i = cell % columns * rows + cell / columns;
    if (i < std::ssize(all) && option(all[i].name, all[i].name == wanted.overrides.gpu))
      choose_gpu(std::string(all[i].name), wanted);
  }
  ImGui::EndTable();
}

}  // namespace

void adjust_gpu(const Defaults& defaults, Choices& wanted) {
  const Gpu gpu = as_set(defaults, wanted).gpu;
  dropdown("GPU preset", gpu.name, ImGui::GetContentRegionAvail().x, [&] {
    if (option("the input's own", wanted.overrides.gpu.empty())) choose_gpu("", wanted);
    list_presets(wanted);
  });

  Gpu marked = defaults.machine().gpu;
  double sms = gpu.sms;
  if (slider("SMs", std::to_string(gpu.sms), sms, {8, 512, real(marked.sms)}) != SliderMove::none) {
    const auto count = std::lround(sms);
    wanted.set_unless(count == marked.sms, "gpu.sms", std::to_string(count));
  }
  marked.resize(gpu.sms);
  adjust_quantity("HBM bandwidth", "gpu.hbm_bandwidth", gpu.hbm_bandwidth,
                  {terabytes_per_second(0.25), terabytes_per_second(16), marked.hbm_bandwidth},
                  wanted);
  adjust_quantity("L2 bandwidth", "gpu.l2_bandwidth", gpu.l2_bandwidth,
                  {terabytes_per_second(0.5), terabytes_per_second(32), marked.l2_bandwidth},
                  wanted);
  adjust_quantity("Shared bandwidth", "gpu.shared_bandwidth", gpu.shared_bandwidth,
                  {terabytes_per_second(2), terabytes_per_second(128), marked.shared_bandwidth},
                  wanted);
}

void adjust_host(const Defaults& defaults, Choices& wanted) {
  adjust_quantity("Launch overhead", "host.launch_cost", as_set(defaults, wanted).host.launch_cost,
                  {microseconds(0.5), microseconds(500), defaults.machine().host.launch_cost},
                  wanted);
  adjust_factor("CPU speed", wanted.changes.host_speed);
}

void adjust_job(const Session& session, const Defaults& defaults, Choices& wanted) {
  const std::optional<Workload>& now = session.forecast().workload;
  const std::optional<Workload>& at_first = defaults.workload();
  if (now && at_first) {
    adjust_workload(*now, *at_first, wanted);
  } else {
    adjust_trace(wanted.changes);
  }
}

// Of several patterns from a command line, this edits the last.
void adjust_kernel_speed(std::string& pattern, Choices& wanted) {
  std::vector<KernelSpeed>& speeds = wanted.changes.kernels;
  // One that passes through 1× leaves the list, and is still the one in hand.
  if (!speeds.empty() && !ImGui::IsAnyItemActive()) pattern = speeds.back().pattern;
  KernelSpeed speed{pattern, 1};
  if (!speeds.empty() && speeds.back().pattern == pattern) {
    speed = speeds.back();
    speeds.pop_back();
  }
  text_field("Kernels whose names hold…", speed.pattern, ImGui::GetContentRegionAvail().x);
  hint("Part of a kernel's name or op, such as \"gemm\". A * stands for any text.");
  ImGui::BeginDisabled(speed.pattern.empty());
  adjust_factor("Their speed", speed.factor);
  ImGui::EndDisabled();

  pattern = speed.pattern;
  if (speed.factor != 1 && !speed.pattern.empty()) speeds.push_back(std::move(speed));
}

}  // namespace stepcast
