#include "sim/lift/recorded_machine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/machine/cards.hpp"
#include "model/machine/datasheet.hpp"
#include "model/machine/machine_file.hpp"

namespace stepcast {

Gpu gpu_of(const TracedDevice& device) {
  const std::string named = preset_named_like(device.name);
  const Architecture architecture = architecture_of(device.compute_major, device.compute_minor);
  Gpu gpu = load_gpu(named.empty() ? nearest_preset(architecture) : named);
  const bool same_memory =
      device.memory.value == 0 || std::abs(device.memory / gpu.memory - 1) < 0.1;
  if (!named.empty() && same_memory && (device.sms == 0 || device.sms == gpu.sms)) return gpu;

  gpu.source = fmt::format("no preset; guessed from the {}", gpu.name);
  gpu.name = device.name.empty() ? "An unnamed GPU" : device.name;
  gpu.uncertainty = datasheet_uncertainty;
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
