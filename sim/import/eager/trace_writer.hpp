#pragma once

#include <map>

#include "model/non_copyable.hpp"
#include "sim/import/eager/allocator.hpp"
#include "sim/import/trace.hpp"

namespace stepcast::eager {

// Writes what a dry run would record of one thread: ranges and calls in their order.
class TraceWriter {
 public:
  // Open while it lives.
  class OpenScope : NonCopyable {
   public:
    OpenScope(TraceWriter& writer, ScopeId id) : writer_(writer), id_(id) {}
    ~OpenScope() { writer_.close(id_); }

   private:
    TraceWriter& writer_;
    ScopeId id_;
  };

  struct Position {
    std::size_t scopes{};
    std::size_t events{};
    std::size_t kernels{};
  };

  // A collective that has been launched. It is empty if there is nothing to wait for.
  struct Pending {
    LaneId stream = no_id;
    EventId record = no_id;
  };

  explicit TraceWriter(const CachingAllocator& allocator);

  bool is_on = false;

  [[nodiscard]] OpenScope open(std::string_view name, TracedOperands operands = {},
                               Scope::Kind kind = Scope::Kind::op);
  // Within the module that is running, or within none.
  [[nodiscard]] OpenScope open_module(std::string_view name);
  [[nodiscard]] OpenScope open_outer_module(std::string_view name);
  // The one that is running, or `no_id`.
  NameId module() const;
  // Such a module again, as for its backward pass.
  [[nodiscard]] OpenScope reopen_module(NameId module);
  // Views and allocations, which launch nothing and take only the CPU's time.
  void add_small_operators(int count);

  void launch(std::string_view kernel, double blocks = 0, int threads = 0);
  void copy(Bytes size, Direction direction);
  void synchronize();
  // On its group's own stream, once the kernels so far have run, or else once `after` has.
  Pending communicate(const Collective& work, std::optional<Pending> after = {});
  // Holds the kernels that follow.
  void wait_for(Pending pending);
  void spend(Seconds time) { now_ += to_nanoseconds(time); }

  Position position() const {
    return {trace_.scopes.size(), trace_.facts.size(), allocated_.size()};
  }
  // Forgets what followed, none of which may still be open.
  void go_back_to(Position position);

  // What was allocated at each kernel's launch.
  const std::vector<MemoryParts>& memory_by_kernel() const { return allocated_; }
  // The place among those of the kernel that this operator has launched, or else of the next one.
  // It is `no_id` while nothing is written.
  int kernel_at_hand() const;
  Trace finish() && { return std::move(trace_); }

 private:
  Nanoseconds tick() { return now_ += Nanoseconds{1}; }
  OpenScope open_scope(Scope::Kind kind, NameId name, OperandsId operands = no_id);
  void close(ScopeId id);
  EventId add_call(EventKind kind, std::string_view name);
  Pending record_on(LaneId stream);
  void hold(LaneId stream, Pending pending);
  LaneId stream_for(const Collective& work);
  void add_work(EventKind kind, std::string_view name, EventId call, const EventFacts& facts);

  const CachingAllocator& allocator_;
  Trace trace_;
  std::vector<MemoryParts> allocated_;  // by kernel
  std::map<TracedOperands, OperandsId> operands_;
  std::map<Collective, int> collectives_;
  std::map<Collective, LaneId> streams_;  // by group
  ScopeId innermost_ = no_id;
  ScopeId last_to_launch_ = no_id;
  Nanoseconds now_;
};

}  // namespace stepcast::eager
