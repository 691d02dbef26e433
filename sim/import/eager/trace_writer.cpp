#include "sim/import/eager/trace_writer.hpp"

#include <fmt/format.h>

#include "sim/import/names.hpp"
#include "sim/import/recording.hpp"

namespace stepcast::eager {
namespace {

constexpr LaneId thread_lane = 0;
constexpr LaneId stream_lane = 1;

}  // namespace

TraceWriter::TraceWriter(const CachingAllocator& allocator)
    : allocator_(allocator),
      trace_{.timeline = {.lanes = {{"main"}, {"GPU compute", true}}},
             .places = {{}, {.device = 0}},
             .devices = {{}}} {}

TraceWriter::OpenScope TraceWriter::open(std::string_view name, TracedOperands operands,
                                         Scope::Kind kind) {
  if (!is_on) return {*this, no_id};
  OperandsId id = no_id;
  if (!operands.empty()) {
    const auto [known, is_new] = operands_.try_emplace(std::move(operands), operands_.size());
    if (is_new) trace_.operands.push_back(known->first);
    id = known->second;
  }
  return open_scope(kind, trace_.timeline.names.add(name), id);
}

TraceWriter::OpenScope TraceWriter::open_module(std::string_view name) {
  const NameId outer = module();
  if (outer == no_id) return open_outer_module(name);
  return open(fmt::format("{}.{}", trace_.timeline.names[outer], name), {}, Scope::Kind::python);
}

TraceWriter::OpenScope TraceWriter::open_outer_module(std::string_view name) {
  if (!is_on) return {*this, no_id};
  return open(fmt::format("{}{}", module_mark, name), {}, Scope::Kind::python);
}

NameId TraceWriter::module() const {
  for (ScopeId id = innermost_; id != no_id; id = trace_.scopes[id].parent) {
    if (trace_.scopes[id].kind == Scope::Kind::python) return trace_.scopes[id].name;
  }
  return no_id;
}

TraceWriter::OpenScope TraceWriter::reopen_module(NameId module) {
  if (!is_on || module == no_id) return {*this, no_id};
  return open_scope(Scope::Kind::python, module);
}

TraceWriter::OpenScope TraceWriter::open_scope(Scope::Kind kind, NameId name, OperandsId operands) {
  trace_.scopes.push_back({{tick()}, thread_lane, kind, name, innermost_, operands});
  innermost_ = static_cast<ScopeId>(trace_.scopes.size() - 1);
  return {*this, innermost_};
}

void TraceWriter::close(ScopeId id) {
  if (id == no_id) return;
  // An operator may allocate its result after its launch.
  if (id == last_to_launch_ && allocator_.allocated() > sum_of(allocated_.back().values))
    allocated_.back() = allocator_.parts();
  trace_.scopes[id].end = tick();
  innermost_ = trace_.scopes[id].parent;
}

void TraceWriter::add_small_operators(int count) {
  for (int i = 0; i < count && is_on; ++i) const OpenScope view = open("aten::as_strided");
}

EventId TraceWriter::add_call(EventKind kind, std::string_view name) {
  Event& call = trace_.timeline.events.emplace_back();
  call.start = call.end = tick();
  call.lane = thread_lane;
  call.kind = kind;
  call.name = trace_.timeline.names.add(name);
  trace_.facts.push_back({.scope = innermost_});
  return static_cast<EventId>(trace_.facts.size() - 1);
}

void TraceWriter::add_work(EventKind kind, std::string_view name, EventId call,
                           const EventFacts& facts) {
  add_call(kind, name);
  trace_.timeline.events.back().lane = stream_lane;
  trace_.timeline.events.back().call = call;
  trace_.facts.back() = facts;
  if (kind != EventKind::kernel) return;
  allocated_.push_back(allocator_.parts());
  last_to_launch_ = innermost_;
}

void TraceWriter::launch(std::string_view kernel, double blocks, int threads) {
  if (!is_on) return;
  add_work(EventKind::kernel, kernel, add_call(EventKind::launch_call, "cudaLaunchKernel"),
           {.blocks = launch_size(std::ceil(blocks)), .threads = threads});
}

void TraceWriter::copy(Bytes size, Direction direction) {
  if (!is_on) return;
  add_work(EventKind::copy, direction == Direction::on_device ? "Memcpy DtoD" : "Memcpy DtoH",
           add_call(EventKind::copy_call, "cudaMemcpyAsync"),
           {.direction = direction, .bytes = size});
}

void TraceWriter::synchronize() {
  if (is_on)
    trace_.facts[add_call(EventKind::sync_call, "cudaStreamSynchronize")].stream = stream_lane;
}

TraceWriter::Pending TraceWriter::communicate(const Collective& work,
                                              std::optional<Pending> after) {
  if (!is_on || work.ranks == 1) return after.value_or(Pending{});
  const auto scope = open(fmt::format("c10d::{}", enum_name(work.kind)));
  add_small_operators(8);
  const LaneId stream = stream_for(work);
  hold(stream, after && after->stream != no_id ? *after : record_on(stream_lane));
  const auto [known, is_new] = collectives_.try_emplace(work, collectives_.size());
  if (is_new) trace_.collectives.push_back({work});
  add_work(EventKind::kernel, fmt::format("nccl_{}", enum_name(work.kind)),
           add_call(EventKind::launch_call, "cudaLaunchKernel"), {.collective = known->second});
  trace_.timeline.events.back().lane = stream;
  return record_on(stream);
}

void TraceWriter::wait_for(Pending pending) {
  if (is_on && pending.stream != no_id) hold(stream_lane, pending);
}

TraceWriter::Pending TraceWriter::record_on(LaneId stream) {
  return {stream, add_call(EventKind::event_call, "cudaEventRecord")};
}

void TraceWriter::hold(LaneId stream, Pending pending) {
  EventFacts& facts = trace_.facts[add_call(EventKind::event_call, "cudaStreamWaitEvent")];
  facts.stream = stream;
  facts.awaited_stream = pending.stream;
  facts.awaited_call = pending.record;
}

LaneId TraceWriter::stream_for(const Collective& work) {
  std::vector<Lane>& lanes = trace_.timeline.lanes;
  const auto [known, is_new] =
      streams_.try_emplace({{}, {}, work.ranks, work.stride, work.axis}, lanes.size());
  if (is_new) {
    const bool is_pipeline = work.axis == Collective::Axis::pipeline;
    lanes.push_back({is_pipeline ? "GPU pipeline"
                                 : fmt::format("GPU {} × {}", enum_name(work.axis), work.ranks),
                     true});
    trace_.places.push_back({.device = 0});
  }
  return known->second;
}

void TraceWriter::go_back_to(Position position) {
  trace_.scopes.resize(position.scopes);
  trace_.timeline.events.resize(position.events);
  trace_.facts.resize(position.events);
  allocated_.resize(position.kernels);
  last_to_launch_ = no_id;
}

int TraceWriter::kernel_at_hand() const {
  if (!is_on) return no_id;
  const auto next = static_cast<int>(allocated_.size());
  return innermost_ != no_id && innermost_ == last_to_launch_ ? next - 1 : next;
}

}  // namespace stepcast::eager
