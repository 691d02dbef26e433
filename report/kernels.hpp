#pragma once

#include "model/cost/cost.hpp"
#include "sim/analysis/comparison.hpp"

namespace stepcast {

// The GPU work that carries one command's name: a kernel, or a copy.
struct KernelFacts : CommandTime {
  std::string group;  // which its like share: a trace's operator, or a workload's op
  Phase phase{};

  std::optional<Op> op;      // where its shapes are known
  std::optional<Cost> cost;  // a forecast's. Of a trace, it is the model's opinion, and not `time`
  std::string own_name;      // the kernel's, where it was recorded; it can be very long
  std::string source;        // the line of Python that launched it, where it was recorded
  std::string module;        // likewise

  bool has_place_in_code() const { return !module.empty() || !source.empty(); }
};

// A timeline's GPU work, in the order in which it first runs.
std::vector<KernelFacts> kernels_of(const Timeline& timeline, bool is_of_trace);

// Adds what the Program that made the timeline knows. With no costs, it adds only the Ops.
void add_program_facts(const Program& program, const std::vector<std::optional<Cost>>& costs,
                       const Gpu& gpu, std::vector<KernelFacts>& kernels);

// Such as "gemm 8192×768×3072 bf16". Empty where its shapes are not known.
std::string op_text(const KernelFacts& kernel);

// What the hardware would allow for some kernels, and the resource that sets that.
struct HardwareLimit {
  Seconds time;
  Limiter limiter{};
};

HardwareLimit limit_of(const Cost& cost);

// The kernels of one step that one operator runs on the same shapes.
struct KernelGroup {
  std::string op;      // a trace's operator or kernel, or a workload's op
  std::string kernel;  // the first one's full name
  std::string work;    // as op_text gives it
  double count{};
  Seconds time;
  std::optional<HardwareLimit> limit;
  std::optional<Limiter> modelled;  // what limits the first one's modelled cost
};

// The largest first.
std::vector<KernelGroup> kernel_groups(const std::vector<KernelFacts>& kernels);

// All the kernels of one operator, whatever their shapes.
struct OperatorGroup {
  std::string op;
  double count{};
  Seconds time;
  std::vector<KernelGroup> shapes;  // the largest first

  // Of those that have shapes: their limit over their time, and the limiter of most of that time.
  struct Limit {
    Share reached;
    Limiter limiter{};
  };
  std::optional<Limit> limit;
};

// The largest first.
std::vector<OperatorGroup> operator_groups(const std::vector<KernelFacts>& kernels);

}  // namespace stepcast
