#pragma once

#include <optional>

#include "gui/state/session.hpp"

namespace stepcast {

// A change that is either on or off. A workload may have it as an option of its own already.
struct Switch {
  std::string_view label;
  Change change{};
};

constexpr auto switches = std::to_array<Switch>({
    {"Fuse", Change::fuse},
    {"CUDA graph", Change::graph},
    {"No syncs", Change::no_sync},
    {"Multi-tensor", Change::multi_tensor},
    {"Pinned", Change::pinned},
    {"Copy stream", Change::copy_stream},
    {"Prepare batches in workers", Change::prepare},
});

// Those that change the model's code.
constexpr auto model_switches = std::to_array<Switch>({
    {"Pad odd widths", Change::pad},
    {"Channels last", Change::channels_last},
    {"Fused attention", Change::fused_attention},
    {"Fused loss", Change::fused_loss},
    {"Fused optimizer", Change::fused_optimizer},
});

// An input as it is before any control of the what-if panel has moved, on the chosen GPU. Sliders
// mark its values, and return to them by dropping their settings.
class Defaults {
 public:
  // Costs a forecast only if the input, the GPU or a setting that no control has is another.
  void follow(const Session& session);

  const Machine& machine() const { return machine_; }
  const std::optional<Workload>& workload() const { return workload_; }
  Parallel parallel() const {
    return workload_ && workload_->pytorch ? workload_->pytorch->parallel : Parallel{};
  }

  void set_switch(const Switch& which, bool is_on, Choices& choices) const;

 private:
  std::shared_ptr<const Subject> subject_;
  Overrides overrides_;
  Machine machine_;
  std::optional<Workload> workload_;
};

bool is_on(const Switch& which, const Session& session);

// Another GPU has other parameters, so this drops what was set of the old one's.
void choose_gpu(const std::string& preset, Choices& choices);

}  // namespace stepcast
