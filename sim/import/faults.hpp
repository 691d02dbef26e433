#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/text/counted.hpp"
#include "sim/import/trace.hpp"

namespace stepcast {

// What exporters, and the journey from them, get wrong.
enum class Fault {
  cut_short,
  damaged_gzip,
  damaged_table,
  unreadable_event,
  unreadable_metadata,
  stray_punctuation,
  missing_comma,
  missing_value,
  bare_word,
  bare_quote,
  bare_backslash,
  control_character,
  invalid_utf8,
  unreadable_shapes,
  unknown_event,
  bad_measured_step,
  untimed_work,
  untimed_host_event,
  nested_call,
  overlapping_call,
  overlapping_scope,
  work_without_call,
  launch_without_work,
  work_before_call,
  sync_without_call,
  whole_graph,
};

// A set of them, small enough to start afresh for each event.
class FaultSet {
 public:
  void add(Fault fault) { bits_ |= bit(fault); }
  void add(FaultSet others) { bits_ |= others.bits_; }
  bool has(Fault fault) const { return (bits_ & bit(fault)) != 0; }
  bool empty() const { return bits_ == 0; }

 private:
  static std::uint32_t bit(Fault fault) { return 1U << static_cast<unsigned>(fault); }

  std::uint32_t bits_ = 0;
};

class FaultCounts {
 public:
  void add(Fault fault) { ++counts_[static_cast<int>(fault)]; }
  void add(FaultSet faults);
  bool has(Fault fault) const { return counts_[static_cast<int>(fault)] > 0; }

  std::vector<Repair> repairs() const;

 private:
  static constexpr int kinds = static_cast<int>(Fault::whole_graph) + 1;

  std::array<std::int64_t, kinds> counts_{};
};

}  // namespace stepcast
