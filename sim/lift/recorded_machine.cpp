#include "sim/lift/recorded_machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "model/machine/datasheet.hpp"
#include "model/machine/machine_file.hpp"
#include "model/machine/presets.hpp"
#include "model/text/suggest.hpp"

namespace stepcast {
namespace {

constexpr Share guess_uncertainty{0.35};

std::vector<std::string> words_in(std::string_view name) {
  std::vector<std::string> words(1);
  for (const char letter : normalized(name)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  return words;
}

// The preset "a100-pcie" is for "NVIDIA A100 80GB PCIe", and "rtx4090" for "GeForce RTX 4090".
bool is_for(std::string_view preset, const TracedDevice& device) {
  const std::vector<std::string> words = words_in(device.name);
  return std::ranges::all_of(words_in(preset), [&](const std::string& wanted) {
    const auto spell_it = [&](const auto& first, const auto& second) {
      return first + second == wanted;
    };
    return std::ranges::count(words, wanted) > 0 ||
           std::ranges::adjacent_find(words, spell_it) != words.end();
  });
}

Architecture architecture_of(const TracedDevice& device) {
  using enum Architecture;
  if (device.compute_major >= 10) return blackwell;
  if (device.compute_major == 8) return device.compute_minor == 9 ? ada : ampere;
  if (device.compute_major == 7) return device.compute_minor == 5 ? turing : volta;
  return hopper;
}

}  // namespace

Gpu gpu_of(const TracedDevice& device) {
  std::string_view named;
  for (const Preset& preset : presets()) {
    if (is_for(preset.name, device) && preset.name.size() > named.size()) named = preset.name;
  }
  Gpu gpu = load_gpu(named.empty() ? nearest_preset(architecture_of(device)) : std::string(named));
  const bool same_memory =
      device.memory.value == 0 || std::abs(device.memory / gpu.memory - 1) < 0.1;
  if (!named.empty() && same_memory && (device.sms == 0 || device.sms == gpu.sms)) return gpu;

  gpu.source = fmt::format("no preset; guessed from the {}", gpu.name);
  gpu.name = device.name.empty() ? "An unnamed GPU" : device.name;
  gpu.uncertainty = guess_uncertainty;
  if (device.sms > 0) gpu.resize(device.sms);
  if (device.memory.value > 0) gpu.memory = device.memory;
  // Reads reach about this share of the peak on the cards that were measured.
  if (device.hbm_peak.value > 0) gpu.hbm_bandwidth = device.hbm_peak * 0.92;
  return gpu;
}

Machine recorded_machine(const Trace& trace, int device, Nanoseconds usual_launch) {
  const auto traced = std::ranges::find(trace.devices, device, &TracedDevice::id);
  Machine machine{gpu_of(traced != trace.devices.end() ? *traced : TracedDevice{}),
                  load_host(default_preset)};
  // CUPTI adds about a quarter to a launch call.
  machine.host.launch_cost = to_seconds(usual_launch) * 0.8;
  machine.host.name = "The trace's host";
  machine.host.source = "from its recorded times";
  return machine;
}

}  // namespace stepcast
