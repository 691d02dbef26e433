#include "sim/passes/autocast.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "model/ops/convolution.hpp"
#include "model/ops/gemm.hpp"
#include "model/ops/generic.hpp"
#include "sim/ir/model_sizes.hpp"
#include "sim/passes/footprint.hpp"
#include "sim/passes/new_kernel.hpp"

namespace stepcast {
namespace {

using Autocast = AtenOperator::Autocast;

bool runs_in_fp32(const Origin& origin) {
  const bool is_node = !is_aten(origin.statement);  // of the backward pass
  return origin.aten->autocast == Autocast::fp32 ||
         origin.aten->autocast == Autocast::fp32_residual ||
         (is_node && origin.aten_statement->autocast == Autocast::fp32);
}

// Tensors stay in fp32 from an operator that autocast runs in fp32 to the next GEMM. The backward
// pass goes the same way in reverse.
std::set<const Command*> still_in_fp32(const Program& program) {
  const CommandList commands = flattened(program.cycle);
  std::set<const Command*> in_fp32;
  for (const bool backward : {false, true}) {
    bool is_wide = !backward;
    int gemm = no_id;  // its statement, whose other kernels follow it
    for (std::size_t turn = 0; turn < commands.size(); ++turn) {
      const Command& command = commands[backward ? commands.size() - 1 - turn : turn];
      if (!is_kernel(command) || (command.phase == Phase::backward) != backward) continue;
      const Origin& origin = program.origin_of(command);
      if (gemm != no_id && gemm != origin.statement_number) is_wide = false;
      gemm =
          multiplies(command) || gemm == origin.statement_number ? origin.statement_number : no_id;
      is_wide = is_wide || runs_in_fp32(origin);
      if (is_wide) in_fp32.insert(&command);
    }
  }
  return in_fp32;
}

std::vector<Command*> kernels_in_16_bits(Program& program,
                                         const std::set<const Command*>& in_fp32) {
  std::vector<Command*> kernels;
  bool has_fp32_residual = false;
  for (Command& command : flattened(program.cycle)) {
    const Origin& origin = program.origin_of(command);
    if (!is_kernel(command) || multiplies(command) || !origin.grows_with_batch) continue;
    has_fp32_residual = has_fp32_residual || origin.aten->autocast == Autocast::fp32_residual;
    const Bytes element = footprint_of(command, program).of_result;
    if (is_recurrent(origin) || origin.aten->autocast == Autocast::no_faster ||
        element == Bytes{2} || element == Bytes{8})
      continue;

    const bool serves_gemm = origin.aten_statement->autocast == Autocast::with_gemm ||
                             origin.family == KernelFamily::helper;
    const bool is_residual = has_fp32_residual && origin.aten->is_add;
    if (serves_gemm || (!in_fp32.contains(&command) && !is_residual)) kernels.push_back(&command);
  }
  return kernels;
}

// What reads a storage sees the type that was written into it.
void narrow_views(DType to, Program& program) {
  std::vector<bool> is_narrow(program.storages.size());
  for (const Tensor& tensor : program.tensors)
    is_narrow[tensor.storage] = is_narrow[tensor.storage] || tensor.dtype == to;
  for (Tensor& tensor : program.tensors) {
    if (is_narrow[tensor.storage] && tensor.dtype == DType::fp32) tensor.dtype = to;
  }
  fit_storages(program);
}

// The weights whose gradient a backward kernel computes, if its shapes tell.
double weights_of_gradient(const Command& command) {
  if (!computes_weight_gradient(command)) return 0;
  if (const auto* gemm = work_of<Gemm>(command)) return real(gemm->m) * real(gemm->n);
  const auto& filter = launch_of(command).op.work.get<Convolution>();
  return real(filter.in_channels / filter.groups * filter.out_channels) *
         real(filter.window * filter.window);
}

// The GEMMs whose result goes straight into an operator that needs fp32, such as a softmax.
std::set<const Command*> feeding_fp32(const Program& program) {
  const CommandList commands = flattened(program.cycle);
  std::set<const Command*> gemms;
  for (const bool backward : {false, true}) {
    std::vector<const Command*> latest;
    for (std::size_t turn = 0; turn < commands.size(); ++turn) {
      const Command& command = commands[backward ? commands.size() - 1 - turn : turn];
      const Origin& origin = program.origin_of(command);
      if (!is_kernel(command) || (command.phase == Phase::backward) != backward) continue;
      const bool is_same = !latest.empty() && program.origin_of(*latest.back()).statement_number ==
                                                  origin.statement_number;
      if (!is_same && runs_in_fp32(origin)) gemms.insert(latest.begin(), latest.end());
      if (!is_same) latest.clear();
      if (multiplies(command)) latest.push_back(&command);
    }
  }
  return gemms;
}

// Autocast rounds a GEMM's fp32 operands in the forward pass, and widens their gradients in the
// backward pass.
class Casts {
 public:
  Casts(DType narrow, Rewriter& rewriter, const Framework& framework)
      : narrow_(narrow), rewriter_(rewriter), framework_(framework) {}

  void add_for(const Command& command, bool beside_fp32, bool feeds_fp32) {
    const Work& work = launch_of(command).op.work;
    const bool backward = command.phase == Phase::backward;
    if (const auto* gemm = work.get_if<Gemm>(); gemm != nullptr && gemm->batch == 1) {
      const bool for_weights = computes_weight_gradient(command);
      if (for_weights || !backward) add(command, {for_weights ? gemm->m : gemm->k, gemm->n});
      if (for_weights || gemm->bias) add(command, {gemm->n});
      if (beside_fp32 && !for_weights) add(command, {gemm->m, backward ? gemm->n : gemm->k});
      if (feeds_fp32 && !for_weights)
        add(command, {gemm->m, backward ? gemm->k : gemm->n}, /*is_of_result=*/true);
    }
    const auto* filter = work.get_if<Convolution>();
    if (filter != nullptr && filter->pass != Convolution::Pass::input_gradient)
      add(command, {filter->out_channels, filter->in_channels / filter->groups, filter->window,
                    filter->window});
  }

  int count() const { return count_; }

 private:
  void add(const Command& gemm, const Shape& shape, bool is_of_result = false) {
    Program& program = rewriter_.program();
    Tensor tensor{
        .dtype = DType::fp32, .shape = shape, .role = Role::activation, .is_inferred = true};
    TensorId from = add_tensor(program, tensor);
    tensor.dtype = narrow_;
    TensorId to = add_tensor(program, std::move(tensor));
    if ((gemm.phase == Phase::backward) != is_of_result) std::swap(from, to);

    const Generic traffic{.read = program.tensors[from].size(),
                          .written = program.tensors[to].size()};
    const NewKernel cast{.op = "aten::copy_",
                         .statement = "aten::to",
                         .name = "autocast",
                         .dispatch = framework_.constants.cast_dispatch};
    rewriter_.insert_after(gemm,
                           new_kernel(gemm, cast, {{traffic}, {from}, {to}}, program, framework_));
    ++count_;
  }

  DType narrow_;
  Rewriter& rewriter_;
  const Framework& framework_;
  int count_ = 0;
};

void add_unscaling(const Command& update, double weights, Rewriter& rewriter,
                   const Framework& framework) {
  constexpr std::string_view op = "aten::_amp_foreach_non_finite_check_and_unscale_";
  Program& program = rewriter.program();
  const bool is_fused = program.origin_of(update).aten->phase == Phase::optimizer;
  const Bytes element = size_of(DType::fp32);
  Command added = new_kernel(update,
                             {.op = op,
                              .statement = "GradScaler",
                              .name = "GradScaler",
                              .family = KernelFamily::multi_tensor,
                              .dispatch = framework.constants.scaler_dispatch,
                              .grows_with_batch = false},
                             pass_over(weights, element, element), program, framework);
  rewriter.insert_before(update, added);
  if (is_fused) return;

  added.name = "GradScaler's check#0";
  added.action = Synchronize{launch_of(update).stream};
  added.dispatch = framework.usual_launch * 2;
  added.observed = Observed{.call = framework.usual_launch, .wake = framework.usual_launch};
  rewriter.insert_before(update, std::move(added));
}

}  // namespace

double autocast_around(std::span<const Command* const> gemms, DType to, Rewriter& rewriter,
                       const Framework& framework) {
  Program& program = rewriter.program();
  const std::set<const Command*> in_fp32 = still_in_fp32(program);
  const std::set<const Command*> feeding = feeding_fp32(program);
  const std::vector<Command*> halved = kernels_in_16_bits(program, in_fp32);
  const auto narrow_results = [&](const Command& command) {
    for (const TensorId id : launch_of(command).writes) {
      if (program.tensors[id].dtype == DType::fp32) program.tensors[id].dtype = to;
    }
  };
  for (Command* command : halved) {
    Launch& launch = launch_of(*command);
    const Generic traffic = launch.op.work.get<Generic>();
    Rewriter::change_op(launch, {Generic{.read = traffic.read / 2, .written = traffic.written / 2},
                                 to, launch.op.implementation});
    narrow_results(*command);
  }
  for (const Command* gemm : gemms) narrow_results(*gemm);
  narrow_views(to, program);

  Casts casts(to, rewriter, framework);
  for (const Command* gemm : gemms) {
    // With no shapes, the sizes of its casts are unknown.
    if (program.origin_of(*gemm).from_shapes)
      casts.add_for(*gemm, in_fp32.contains(gemm), feeding.contains(gemm));
  }
  return casts.count() / real(program.steps_per_cycle);
}

// Before each update, GradScaler unscales the gradients and checks them for infinities. The CPU
// then waits for the answer, unless the optimizer is a fused one, which reads it on the GPU.
bool add_grad_scaler(Rewriter& rewriter, const Framework& framework) {
  double weights = 0;
  bool has_gradients = false;
  bool is_added = false;
  for (const Command& outer : rewriter.program().cycle) {
    // A graph holds no sync, so an update inside one gets no scaler.
    if (is_kernel(outer) && outer.phase == Phase::optimizer &&
        std::exchange(has_gradients, false)) {
      add_unscaling(outer, std::exchange(weights, 0), rewriter, framework);
      is_added = true;
    }
    for (const Command& command :
         nodes_of(outer).empty() ? std::span(&outer, 1) : nodes_of(outer)) {
      if (!is_kernel(command) || command.phase != Phase::backward) continue;
      has_gradients = true;
      weights += weights_of_gradient(command);
    }
  }
  return is_added;
}

}  // namespace stepcast
