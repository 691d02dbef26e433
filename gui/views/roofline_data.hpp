#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gui/state/session.hpp"
#include "gui/views/scatter.hpp"

namespace stepcast {

// Whose traffic the roofline counts.
enum class MemoryLevel { hbm, l2, shared };

constexpr auto memory_labels = names("HBM", "L2", "shared");
inline std::string_view label_of(MemoryLevel level) { return word_for(level, memory_labels); }
Bandwidth bandwidth_of(MemoryLevel level, const Gpu& gpu);

// The model counts FLOPs only in GEMMs and attention. Other kernels have no place under a roof,
// and are held against the bandwidths alone.
struct RooflineData {
  MemoryLevel level{};
  Scatter gemms;              // FLOPs for each byte, and FLOPs a second
  Scatter streams;            // bytes, and bytes a second
  std::vector<DType> dtypes;  // of the GEMMs

  // The forecast's kernels that are in neither.
  int without_traffic{};
  int without_cost{};

  // Says how many those are, and why. Empty if there are none.
  std::string left_out() const;
};

RooflineData roofline_of(const Session& session, MemoryLevel level);

struct RooflineState {
  // Until the user says: HBM, or L2 if at first most of the time has no traffic there.
  std::optional<MemoryLevel> level;
  PlotView gemms_view;
  PlotView streams_view;
  // What the axes hold at least, so that a lesson's stay still.
  PlotRange gemms_room;
  PlotRange streams_room;

  const RooflineData& data_for(const Session& session);

 private:
  RooflineData data_;
  int revision_ = 0;
};

}  // namespace stepcast
