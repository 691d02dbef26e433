#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/workload/workload.hpp"

namespace stepcast {

// In the order in which they apply.
enum class Change {
  batch,
  precision,
  pad,
  channels_last,
  fused_attention,
  fused_loss,
  fused_optimizer,
  multi_tensor,
  fuse,
  recompute,
  copy_stream,
  pinned,
  no_sync,
  prepare,
  graph,
  host,
  kernel,
  no_straggler,
};

struct KernelSpeed {
  std::string pattern;
  double factor = 1;

  bool operator==(const KernelSpeed&) const = default;
};

// What --what-if asks for. The defaults change nothing.
struct Changes {
  double batch = 1;
  std::optional<DType> precision;  // of the GEMMs
  bool pad = false;
  bool channels_last = false;
  bool fused_attention = false;
  bool fused_loss = false;
  bool fused_optimizer = false;
  bool multi_tensor = false;
  bool fuse = false;
  std::optional<Recompute> recompute;
  bool no_sync = false;
  bool pinned = false;
  bool copy_stream = false;
  bool prepare_overlap = false;
  double prepare_speed = 1;
  bool graph = false;
  double host_speed = 1;
  std::vector<KernelSpeed> kernels;
  bool no_straggler = false;

  bool operator==(const Changes&) const = default;
};

// The member that turns on a change that takes no value. For prepare, it is prepare=overlap.
bool Changes::* switch_of(Change change);

// Whether a workload makes it through an option of its own, and not through its pass alone.
constexpr bool is_option(Change change) {
  return change < Change::host && change != Change::pad && change != Change::channels_last;
}

// Those of the changes that are no options.
Changes without_options(const Changes& changes);

// Whether the pattern occurs in the name, in any letter case. A * stands for any text.
bool matches(std::string_view pattern, std::string_view name);

}  // namespace stepcast

template <>
constexpr magic_enum::customize::customize_t magic_enum::customize::enum_name(
    stepcast::Change value) noexcept {
  switch (value) {
    case stepcast::Change::multi_tensor: return "multi-tensor";
    case stepcast::Change::channels_last: return "channels-last";
    case stepcast::Change::fused_attention: return "fused-attention";
    case stepcast::Change::fused_loss: return "fused-loss";
    case stepcast::Change::fused_optimizer: return "fused-optimizer";
    case stepcast::Change::no_sync: return "no-sync";
    case stepcast::Change::copy_stream: return "copy-stream";
    case stepcast::Change::no_straggler: return "no-straggler";
    default: return default_tag;
  }
}
