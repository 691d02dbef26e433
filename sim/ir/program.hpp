#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "model/op.hpp"
#include "model/phase.hpp"
#include "model/tensor.hpp"
#include "sim/ir/allocations.hpp"
#include "sim/ir/origin.hpp"

namespace stepcast {

// Indices into a Program's lists.
using ThreadId = int;
using StreamId = int;
using CudaEventId = int;

// The program's own CPU time, such as preparing a batch.
struct CpuWork {
  Nanoseconds duration;
  std::vector<TensorId> writes;  // on the host

  bool operator==(const CpuWork&) const = default;
};

// An Op that the CPU computes, on host tensors.
struct CpuOp {
  Op op;
  std::vector<TensorId> reads;
  std::vector<TensorId> writes;

  bool operator==(const CpuOp&) const = default;
};

// A branch that ends the run if a flag on the host is set. On the first thread it does so at once;
// from another, the first thread finishes queueing the step that it is in.
struct StopIf {
  TensorId flag{};

  bool operator==(const StopIf&) const = default;
};

// The duration that a trace or a file gives some GPU work, and what the passes have done to the
// work since. Retiming turns those notes into a new duration.
struct Recorded {
  Nanoseconds time;
  double growth = 1;         // its elements now, over those that it was recorded with
  std::optional<Op> op;      // that was recorded, once a launch has another
  bool is_replaced = false;  // other code does the work now, so `time` is only an upper bound

  bool operator==(const Recorded&) const = default;
};

struct Launch {
  // A trace's memsets, and its copies within the GPU or a graph, queue up as kernels do.
  enum class Kind { kernel, copy, memset };

  Op op;
  std::vector<TensorId> reads;
  std::vector<TensorId> writes;
  StreamId stream = 0;
  std::optional<Recorded> recorded;  // with none, it takes the Op's cost
  Kind kind = Kind::kernel;
  double speed = 1;     // a what-if's, which divides either time
  int meeting = no_id;  // of a collective: what other ranks' launches of the same one share

  bool operator==(const Launch&) const = default;
};

struct Command;

// Replays a CUDA graph.
struct LaunchGraph {
  std::vector<Command> nodes;  // launches, which make no calls of their own
  StreamId stream = 0;

  bool operator==(const LaunchGraph& other) const;
};

// cudaMemcpyAsync of a whole tensor. Whether it blocks follows from the two storages' memory.
struct Copy {
  TensorId from{};
  TensorId to{};
  StreamId stream = 0;
  std::optional<Recorded> recorded;  // with none, it runs at the link's rate

  bool operator==(const Copy&) const = default;
};

// Records an event that others can wait for, once in each cycle. On a stream it is a CUDA event.
// With no stream, it is a hand-off from the thread itself.
struct Record {
  CudaEventId event{};
  std::optional<StreamId> stream;

  bool operator==(const Record&) const = default;
};

// Holds a stream, or with no stream the thread itself, until an event is reached.
// In the first cycle, a wait for the previous one passes at once.
struct Wait {
  CudaEventId event{};
  std::optional<StreamId> stream;
  bool previous_cycle = false;

  bool operator==(const Wait&) const = default;
};

// Holds the thread until a stream, or with no stream the whole GPU, has done all it was given.
struct Synchronize {
  std::optional<StreamId> stream;

  bool operator==(const Synchronize&) const = default;
};

// What a trace showed of a call, when nothing held it up. It stands in for the host's parameters.
struct Observed {
  Nanoseconds call;
  Nanoseconds latency;  // from its return to its work's start; below zero if that is first
  std::optional<Nanoseconds> gap;   // behind earlier work on its stream; below zero if they overlap
  std::optional<Nanoseconds> wake;  // if it waits for the GPU: from that work's end to its return

  bool operator==(const Observed&) const = default;
};

struct Command {
  using Action =
      std::variant<CpuWork, Launch, Copy, Record, Wait, Synchronize, LaunchGraph, StopIf, CpuOp>;

  std::string name;  // stable, and unique in its step: predicted and measured events pair by it
  Phase phase{};
  Action action;
  Nanoseconds dispatch;  // a framework's CPU time before the call, which goes when the call goes
  ThreadId thread = 0;
  int step = 0;  // within the cycle
  // The passes that it stands for. A run of launches with one count above 1 is a pass that is made
  // so many times over before the next launch.
  int count = 1;

  // Only a command that was lifted from a trace has these.
  std::optional<Observed> observed;
  int origin = no_id;  // an index into its Program's origins

  Share dispatch_uncertainty;  // from what the passes have assumed about that time

  bool operator==(const Command&) const = default;
};

// A parameter's gradient, as a trace shows it to be ready.
struct Gradient {
  int invocation = no_id;  // it follows the commands whose Origins have an earlier one
  double elements{};
  DType dtype{};

  Bytes size() const { return size_of(dtype) * elements; }
  bool operator==(const Gradient&) const = default;
};

// Of a Program's threads, and of its streams. Far above real use.
constexpr std::size_t most_lanes = 1024;

// What the host threads do, in order and with no timestamps: a set-up, then a cycle of one or
// more steps, repeated. The engine simulates it and the backend executes it.
struct Program {
  std::vector<std::string> threads{"main"};
  std::vector<std::string> streams{"compute"};
  std::vector<StreamId> streams_on_other_gpus;  // of a traced process that drives several
  std::vector<std::string> cuda_events;
  // Of several ranks together: whose each thread is and then each stream, and how many launches
  // each meeting has.
  std::vector<int> lane_ranks;
  std::vector<int> meetings;
  std::vector<Storage> storages;
  std::vector<Tensor> tensors;

  std::vector<Command> setup;  // on the first thread; the cycles start once the GPU has done it
  std::vector<Command> cycle;  // each thread takes its own commands in this order
  int steps_per_cycle = 1;
  std::vector<int> step_counts;   // if steps are folded: how many each of the cycle's stands for
  bool steps_are_passes = false;  // of one training step, which is then the whole cycle

  std::vector<std::string> notes;  // what the passes did, or could not do

  // Of a traced job.
  std::vector<Origin> origins;
  std::shared_ptr<const Names> names;  // that the origins point into
  std::vector<Gradient> gradients;
  std::optional<Allocations> allocations;  // where they were recorded, or its shapes tell them

  const Origin& origin_of(const Command& command) const {
    static constexpr Origin nowhere;
    return command.origin != no_id ? origins[command.origin] : nowhere;
  }
  const Storage& storage_of(TensorId id) const { return storages[tensors[id].storage]; }
  Storage& storage_of(TensorId id) { return storages[tensors[id].storage]; }
  Memory memory_of(TensorId id) const { return storage_of(id).memory; }
  int count_of_step(int step) const { return step_counts.empty() ? 1 : step_counts[step]; }
  bool operator==(const Program&) const = default;
};

enum class Direction { to_device, to_host, on_device };

Direction direction_of(const Copy& copy, const Program& program);
bool is_pageable(const Copy& copy, const Program& program);  // at either end

// Gives it a storage of its own.
TensorId add_tensor(Program& program, Tensor tensor, Memory memory = Memory::device);
// Another tensor on the same storage as `base`.
TensorId add_view(Program& program, Tensor tensor, TensorId base);
CudaEventId add_cuda_event(Program& program, std::string name);
void give_origin(Program& program, Command& command, const Origin& origin);

inline bool is_launch(const Command& command) {
  return std::holds_alternative<Launch>(command.action);
}
inline Launch& launch_of(Command& command) { return std::get<Launch>(command.action); }
inline const Launch& launch_of(const Command& command) { return std::get<Launch>(command.action); }
// Null, unless the command launches that kind of work.
template <class Kind>
const Kind* work_of(const Command& command) {
  return is_launch(command) ? launch_of(command).op.work.template get_if<Kind>() : nullptr;
}
inline bool is_kernel(const Command& command) {
  return is_launch(command) && launch_of(command).kind == Launch::Kind::kernel;
}

// Also where checkpointing runs it again, inside the backward pass.
inline bool runs_forward(const Command& command, const Program& program) {
  return command.phase == Phase::forward || command.phase == Phase::loss ||
         program.origin_of(command).is_recomputed;
}

// Zero, unless it is a launch or a copy that has a recorded time.
Nanoseconds recorded_time(const Command& command);

// The stream that the command names, if it names one.
std::optional<StreamId> stream_of(const Command& command);

// Empty, unless the command launches a graph.
std::span<const Command> nodes_of(const Command& command);

// A list of commands, with each graph's nodes after it. Events, costs and timings name a command by
// its place in this order.
template <class Item>
class Flattened {
 public:
  template <class List>
  explicit Flattened(List& commands) {
    items_.reserve(commands.size());
    for (Item& command : commands) {
      items_.emplace_back(command);
      if (auto* graph = std::get_if<LaunchGraph>(&command.action)) append(items_, graph->nodes);
    }
  }

  Item& operator[](std::size_t place) const { return items_[place]; }
  std::size_t size() const { return items_.size(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::vector<std::reference_wrapper<Item>> items_;
};

using CommandList = Flattened<const Command>;

inline CommandList flattened(const std::vector<Command>& commands) { return CommandList(commands); }
inline Flattened<Command> flattened(std::vector<Command>& commands) {
  return Flattened<Command>(commands);
}

// Whether any of its passes or steps stands for others. Such a program cannot be executed.
bool is_folded(const Program& program);

// The length of the pass that ends with the command at `last` and stands for others; else 0.
std::size_t folded_pass_ending_at(std::size_t last, const CommandList& commands);

// How often the command runs in a cycle, and how many steps a cycle has, once unfolded.
std::int64_t runs_of(const Command& command, const Program& program);
std::int64_t unfolded_steps(const Program& program);

}  // namespace stepcast
