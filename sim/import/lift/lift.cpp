#include "sim/import/lift/lift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/import/lift/autograd.hpp"
#include "sim/import/lift/dataflow.hpp"
#include "sim/import/lift/host_clock.hpp"
#include "sim/import/lift/observer.hpp"
#include "sim/import/lift/origins.hpp"
#include "sim/import/lift/recorded_allocations.hpp"
#include "sim/import/names.hpp"
#include "sim/import/scopes.hpp"
#include "sim/ir/estimated_allocations.hpp"

namespace stepcast {
namespace {

Launch::Kind launch_kind(EventKind kind) {
  if (kind == EventKind::kernel) return Launch::Kind::kernel;
  return kind == EventKind::memset ? Launch::Kind::memset : Launch::Kind::copy;
}

class Lifter {
 public:
  Lifter(const Trace& trace, const Dependencies& dependencies, const Extent& extent,
         const PyTorchConstants& constants)
      : trace_(trace),
        events_(trace.timeline.events),
        dependencies_(dependencies),
        extent_(extent),
        memset_gap_(to_nanoseconds(constants.graph_memset_gap)),
        names_(std::make_shared<Names>(trace.timeline.names)),
        job_{.program = {.threads = {}, .streams = {}, .names = names_},
             .usual_launch = dependencies.usual_launch(),
             .usual_gap = dependencies.usual_gap()},
        observer_(trace, dependencies),
        origins_(trace, *names_),
        clock_(trace, extent.window, extent.threads, preparations()),
        runs_backward_(autograd_threads(trace, extent)),
        reached_(extent.threads.size() + 1),
        last_on_stream_(extent.streams.size(), no_id) {
    Program& program = job_.program;
    for (const LaneId lane : extent.threads)
      program.threads.push_back(trace.timeline.lanes[lane].name);
    for (const LaneId lane : extent.streams) {
      // Reports put the word before a stream's name themselves.
      const std::string& name = trace.timeline.lanes[lane].name;
      if (extent.is_step && trace.places[lane].device != extent.device)
        program.streams_on_other_gpus.push_back(static_cast<StreamId>(program.streams.size()));
      program.streams.push_back(name.substr(name.starts_with("GPU ") ? 4 : 0));
    }
    if (program.threads.empty()) program.threads.emplace_back("main");
    for (const auto& [awaited, stand_in] : extent.awaited) {
      if (!events_after_.contains(stand_in.work))
        events_after_[stand_in.work] = add_cuda_event(program, "work done");
    }
    if (!extent.is_step) return;
    clock_.skip(extent.start_up);
    if (trace.is_dry()) return;
    clock_.take_profiler_out(dependencies.usual_launch(), constants);
    job_.usual_launch = job_.usual_launch * clock_.kept_share();
  }

  Job lift() && {
    if (extent_.threads.size() > 1) begun_ = hand_off(0);
    reached_[0] = extent_.window.start;
    if (!extent_.is_step) add_work_with_no_call(dependencies_.work_of(no_id), extent_.window.start);
    for (const EventId call : extent_.calls) add_call(call);
    if (extent_.is_step) close_cycle();
    job_.program.steps_per_cycle = step_ + 1;
    return std::move(job_);
  }

 private:
  Command& add(std::string_view label, Command::Action action, const Observed& observed = {}) {
    std::vector<Command>& cycle = job_.program.cycle;
    return cycle.emplace_back(Command{.name = fmt::format("{}#{}", label, cycle.size()),
                                      .phase = phase_,
                                      .action = std::move(action),
                                      .thread = thread_,
                                      .step = step_,
                                      .observed = observed});
  }

  StreamId stream_id(EventId id) const { return extent_.stream_of(dependencies_[id].stream); }

  bool is_input_copy(EventId call) const {
    const auto work = dependencies_.work_of(call);
    return !work.empty() && events_[work[0]].kind == EventKind::copy &&
           trace_.facts[work[0]].direction == Direction::to_device;
  }

  // What the host does before a step's first call, if that call sends data, is making the data.
  std::vector<Interval> preparations() const {
    std::vector<Interval> intervals;
    for (const Interval& step : extent_.steps) {
      const auto first = std::ranges::lower_bound(
          extent_.calls, step.start, {}, [&](EventId call) { return events_[call].start; });
      if (first == extent_.calls.end() || !is_input_copy(*first)) continue;
      const Scope* statement = outermost_operator(trace_, *first);
      intervals.push_back(
          {step.start, statement != nullptr ? statement->start : events_[*first].start});
    }
    return intervals;
  }

  void enter_step_at(Nanoseconds time) {
    if (step_ + 1 >= std::ssize(extent_.steps) || time < extent_.steps[step_ + 1].start) return;
    ++step_;
    calls_in_step_ = 0;
  }

  CudaEventId hand_off(ThreadId thread) {
    const CudaEventId event = add_cuda_event(job_.program, "hand-off");
    add("hand-off", Record{event}).thread = thread;
    return event;
  }

  // A thread that takes over from others, as the backward pass's does from the main one and back,
  // waits for them. It also waits for the last to use its stream, so that the stream's order stays.
  // Returns when the thread could first go on.
  Nanoseconds take_turn(ThreadId thread, Nanoseconds time, ThreadId last_on_stream = no_id) {
    thread_ = thread;
    std::vector<ThreadId>& unjoined = unjoined_[trace_.places[extent_.threads[thread]].process];
    std::optional<Nanoseconds> free = reached_[thread];
    std::erase_if(unjoined, [&](ThreadId other) {
      if (other == thread) return true;
      const Nanoseconds handed_over = reached_[other].value_or(extent_.window.start);
      if (handed_over > time) return false;
      add("wait for another thread", Wait{hand_off(other)});
      free = std::max(free.value_or(handed_over), handed_over);
      if (other == last_on_stream) last_on_stream = no_id;
      return true;
    });
    unjoined.push_back(thread);
    if (!free) add("wait for another thread", Wait{begun_});
    if (extent_.is_step && last_on_stream != no_id && last_on_stream != thread &&
        !job_.program.streams_on_other_gpus.empty()) {
      add("wait for another thread", Wait{hand_off(last_on_stream)});
    }
    return free.value_or(extent_.window.start);
  }

  // Returns the dispatch, which the next call takes.
  Nanoseconds add_cpu_work(Interval interval, bool before_input) {
    HostTime time = clock_.split(interval);
    if (before_input) time.prepare += std::exchange(time.own, {});
    const auto add_work = [&](const char* label, Nanoseconds duration, Phase phase) {
      if (duration.count == 0) return;
      Command& command = add(label, CpuWork{duration});
      command.phase = phase;
      command.observed.reset();
    };
    add_work("preparing a batch", time.prepare, Phase::prepare);
    add_work("the job's own CPU work", time.own, phase_);
    return time.dispatch;
  }

  Phase phase_of(EventId call, std::span<const EventId> work) const {
    if (const auto phase = origins_.phase_of(call); phase && phase != Phase::prepare) return *phase;
    if (work.empty()) return phase_;
    if (events_[work[0]].kind == EventKind::copy) {
      const Direction direction = trace_.facts[work[0]].direction;
      if (direction != Direction::on_device)
        return direction == Direction::to_device ? Phase::copy : Phase::log;
    }
    if (family_of("", (*names_)[events_[work[0]].name]) == KernelFamily::multi_tensor)
      return Phase::optimizer;
    return extent_.is_step && runs_backward_[thread_] ? Phase::backward : Phase::forward;
  }

  void add_call(EventId id) {
    const Event& call = events_[id];
    const std::span<const EventId> queued = dependencies_.work_of(id);
    const auto own =
        std::ranges::count(queued, id, [&](EventId work) { return events_[work].call; });
    const bool is_graph = own > 1 || mentions((*names_)[call.name], {"GraphLaunch"});
    const std::span<const EventId> work = is_graph ? queued : queued.first(own);

    enter_step_at(call.start);
    const ThreadId thread = extent_.thread_of(call.lane);
    const ThreadId last_on_stream =
        work.empty() ? no_id : std::exchange(last_on_stream_[stream_id(work.front())], thread);
    const Nanoseconds free = take_turn(thread, call.start, last_on_stream);
    phase_ = phase_of(id, work);
    const Nanoseconds dispatch = add_cpu_work({free, call.start}, is_input_copy(id));
    if (!work.empty()) add_wait_of(work.front(), stream_id(work.front()));
    const std::size_t place = job_.program.cycle.size();
    if (work.empty()) {
      add_sync(id);
    } else if (is_graph) {
      add_graph(id, work);
    } else {
      add_work(work.front(), observe(work.front()));
    }
    job_.program.cycle[place].dispatch = dispatch;
    for (const EventId each : work) add_record_of(each);
    if (!extent_.is_step) add_work_with_no_call(queued.subspan(work.size()), call.end);
    reached_[thread_] = call.end;
  }

  Observed observe(EventId work) const {
    const EventId id = events_[work].call;
    const Event& call = events_[id];
    Observed observed = events_[work].kind == EventKind::copy ? observer_.of_copy(work)
                                                              : observer_.of_work(work, call.end);
    if (!extent_.is_step || observed.wake) return observed;
    const bool was_held =
        dependencies_[id].found_queue_full && observed.call > job_.usual_launch * 10;
    observed.call = was_held ? job_.usual_launch : clock_.length(call);
    observed.latency = std::max(observed.latency, Nanoseconds{} - observed.call);
    return observed;
  }

  Command& add_from(EventId call, NameId name, Command::Action action, const Observed& observed) {
    const Origin origin = origins_.origin_of(call, name);
    Command& command = add(label_of(origin), std::move(action), observed);
    // The waits and stalls between calls differ from step to step, so they are not counted.
    command.name = fmt::format("{}#{}", label_of(origin), calls_in_step_++);
    give_origin(job_.program, command, origin);
    job_.unexplained += unexplained_wait(observed);
    return command;
  }

  void add_work(EventId id, const Observed& observed, bool is_node = false) {
    const Event& work = events_[id];
    const EventFacts& facts = trace_.facts[id];
    Command::Action action = Launch{.stream = stream_id(id),
                                    .recorded = Recorded{work.length()},
                                    .kind = launch_kind(work.kind)};
    if (work.kind == EventKind::copy && facts.direction != Direction::on_device && !is_node) {
      // Its type and shape follow later, where its operator's were recorded.
      const Tensor bytes{
          .dtype = DType::uint8,
          .shape = {std::llround(std::clamp(facts.bytes.value, 1.0, real(most_elements)))}};
      const TensorId on_gpu = add_tensor(job_.program, bytes);
      const TensorId on_host =
          add_tensor(job_.program, bytes, facts.pageable ? Memory::pageable : Memory::pinned);
      action = facts.direction == Direction::to_device
                   ? Copy{on_host, on_gpu, stream_id(id), Recorded{work.length()}}
                   : Copy{on_gpu, on_host, stream_id(id), Recorded{work.length()}};
    }
    Command& command =
        add_from(is_node ? no_id : work.call, work.name, std::move(action), observed);
    if (is_collective((*names_)[work.name])) command.phase = Phase::communication;
    if (facts.collective == no_id) return;
    const TracedCollective& collective = trace_.collectives[facts.collective];
    launch_of(command).op = {collective.work};
    if (trace_.is_dry()) launch_of(command).recorded.reset();
    if (work.call != no_id)
      job_.collectives.push_back({collective, work + trace_.origin, command.origin});
  }

  // The profiler makes a graph's launch hundreds of times as slow, and spreads its nodes out.
  void add_graph(EventId call, std::span<const EventId> nodes) {
    const Observed first = observer_.of_work(nodes.front(), events_[call].end);
    add_from(call, events_[call].name, LaunchGraph{.stream = stream_id(nodes.front())},
             extent_.is_step
                 ? Observed{.call = job_.usual_launch, .latency = dependencies_.usual_latency()}
                 : Observed{.call = first.call, .latency = first.latency});
    add_work(nodes.front(), {.gap = first.gap}, /*is_node=*/true);
    for (const EventId node : nodes.subspan(1)) {
      Observed observed{.gap = events_[node].start - events_[dependencies_[node].previous].end};
      if (extent_.is_step)
        observed = as_node(events_[node].start > events_[call].end ? observed : Observed{},
                           events_[node].kind, memset_gap_);
      add_work(node, observed, /*is_node=*/true);
    }

    std::vector<Command>& cycle = job_.program.cycle;
    const auto first_node = cycle.end() - std::ssize(nodes);
    auto& graph = std::get<LaunchGraph>((first_node - 1)->action);
    graph.nodes.assign(std::move_iterator(first_node), std::move_iterator(cycle.end()));
    for (Command& node : graph.nodes) launch_of(node).stream = graph.stream;
    cycle.erase(first_node, cycle.end());
  }

  void add_work_with_no_call(std::span<const EventId> work, Nanoseconds queued) {
    for (const EventId id : work) {
      add_wait_of(id, stream_id(id));
      add_work(id, observer_.of_work(id, queued));
      add_record_of(id);
    }
  }

  std::optional<Wait> wait_of(EventId waiter, std::optional<StreamId> stream) const {
    const auto awaited = extent_.awaited.find(dependencies_[waiter].awaited);
    if (awaited == extent_.awaited.end()) return std::nullopt;
    return Wait{events_after_.at(awaited->second.work), stream, awaited->second.in_previous_step};
  }

  void add_wait_of(EventId work, StreamId stream) {
    if (const auto wait = wait_of(work, stream)) add("wait for another stream", *wait, at_once());
  }

  void add_record_of(EventId work) {
    if (const auto event = events_after_.find(work); event != events_after_.end())
      add("event", Record{event->second, stream_id(work)}, at_once());
  }

  // The real calls' time is in the next dispatch, so these take none and hold nothing up.
  static Observed at_once() { return {.latency = Nanoseconds{-1'000'000'000}}; }

  void add_sync(EventId call) {
    Observed observed = observer_.of_sync(call);
    observed.call = observed.call * clock_.kept_share();
    // Clocks that disagree can show a sync returning before the work that it waits for ends.
    if (extent_.is_step) observed.wake = std::max(observed.wake, std::optional(Nanoseconds{}));
    const bool is_of_device =
        extent_.is_step && !mentions((*names_)[events_[call].name], {"Stream"});
    Command::Action action = Synchronize{stream_id(dependencies_[call].awaited)};
    if (const auto wait = wait_of(call, std::nullopt);
        wait && dependencies_[call].stream == no_id) {
      action = *wait;
    } else if (dependencies_[call].stream == no_id) {
      action = CpuWork{};  // it waits for an earlier step than the last, whose work is long done
    } else if (is_of_device) {
      action = Synchronize{};
    }
    add_from(call, events_[call].name, std::move(action), observed);
  }

  // The way from the last call to the step's end leads on to the next step's first call.
  void close_cycle() {
    const Nanoseconds free = take_turn(0, Nanoseconds{INT64_MAX});
    const Nanoseconds dispatch =
        add_cpu_work({free, extent_.window.end}, is_input_copy(extent_.calls.front()));
    std::ranges::find_if(job_.program.cycle, [](const Command& command) {
      return command.origin != no_id;
    })->dispatch += dispatch;
  }

  const Trace& trace_;
  const std::vector<Event>& events_;
  const Dependencies& dependencies_;
  const Extent& extent_;
  Nanoseconds memset_gap_;
  std::shared_ptr<Names> names_;
  Job job_;
  Observer observer_;
  OriginReader origins_;
  HostClock clock_;
  std::vector<bool> runs_backward_;  // by thread

  std::map<EventId, CudaEventId> events_after_;      // that follow work
  std::vector<std::optional<Nanoseconds>> reached_;  // by each thread, once it has begun
  std::vector<ThreadId> last_on_stream_;
  // By process, the threads whose last call no other thread has waited for.
  std::map<std::int64_t, std::vector<ThreadId>> unjoined_;
  CudaEventId begun_{};
  ThreadId thread_ = 0;
  int step_ = 0;
  int calls_in_step_ = 0;
  Phase phase_ = Phase::forward;
};

}  // namespace

Job lift(const Trace& trace, const Dependencies& dependencies, const Extent& extent, const Gpu& gpu,
         const PyTorchConstants& constants) {
  Job job = Lifter(trace, dependencies, extent, constants).lift();
  recover_ops(job.program, trace, gpu);
  job.is_modelled = trace.is_dry();
  job.program.gradients = gradients_in(trace, extent);
  job.program.allocations = recorded_allocations(trace, extent, job.program);
  // A config's step has no memory events, since its own allocator gives its memory.
  if (!job.program.allocations && !trace.is_dry())
    job.program.allocations = estimated_allocations(job.program);
  return job;
}

}  // namespace stepcast
