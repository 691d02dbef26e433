#pragma once

#include <map>

#include "model/text/document.hpp"
#include "sim/ir/program.hpp"
#include "sim/passes/changes.hpp"

namespace stepcast {

// Commands, counted for one step, by where they came from.
class Tally {
 public:
  struct Entry {
    std::string what;    // the operator that the job called, or else the command's or kernel's name
    std::string source;  // the line of Python, where it was recorded
    double count{};
    Seconds time;  // on the GPU, where it was recorded
  };

  void add(const Command& command, const Program& program);

  double count() const { return count_; }
  Seconds time() const { return time_; }
  // The most time first, then the most commands, and then in the program's order.
  std::vector<Entry> entries() const;

 private:
  std::vector<Entry> entries_;
  std::map<std::tuple<std::string, std::string>, std::size_t, std::less<>> places_;
  double count_{};
  Seconds time_;
};

// Why a change cannot apply.
enum class Obstacle {
  already_done,
  nothing_to_change,
  no_shapes,
  no_tensor_cores,
  fp64,           // which neither autocast nor tf32 changes
  too_small,      // `touched` or `cpu_time` is too little to gain from
  unsupported,    // `subject` names what the change cannot take
  undone,         // by the operator that `subject` names
  out_of_memory,  // for advice alone
  only_lowers,    // a trace's precision cannot be raised
  out_of_range,   // the batch
  experiment,     // it has no batch, is timed by its sync, or runs on the CPU
  refused,        // by the workload's reader; `subject` has its message
};

// What a pass found and did, for one step. It is data: report/ puts it into words.
struct Evidence {
  std::optional<Obstacle> obstacle;  // with one, the program is as it was

  Tally touched;          // the commands that it changes, or merges
  Tally kept;             // those that it has to leave: syncs, or kernels on the weights
  double launches{};      // that merging leaves, or the casts that autocast adds
  double kernels_left{};  // in the whole step, after merging
  Bytes bytes;            // of the copies that it touches
  Seconds cpu_time;       // of the calls or the batches that it touches
  Seconds whole;          // that `touched` is a part of, where that is too small
  double factor = 1;
  std::string subject;  // a kernel's pattern, a dtype, or the largest batch

  bool has_shapes = true;
  bool has_workers = false;  // the job's DataLoader does
  bool adds_grad_scaler = false;
  bool is_causal = false;            // attention is taken to be
  bool spells_out_mask = false;      // of attention, once it is compiled
  bool may_split_attention = false;  // into GEMMs and a softmax
  bool is_compiled = false;          // the casts to fp8 are
  bool moves_nan_check = false;      // to a thread of its own
  std::vector<std::string> breaks;   // of fusion, each with its place and its reason
};

// What became of one change that was asked for.
struct Effect {
  Change change{};
  Evidence evidence;
  // A workload's own options that make the change, and the values that they had before.
  std::vector<Setting> settings;
  std::vector<Setting> previous;

  bool applies() const { return !evidence.obstacle; }
};

// The share of a step that one run of the command stands for.
double weight_in_step(const Command& command, const Program& program);

}  // namespace stepcast
