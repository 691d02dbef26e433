#include <set>

#include "model/ops/gemm.hpp"
#include "sim/ir/model_sizes.hpp"
#include "sim/passes/new_kernel.hpp"
#include "sim/passes/passes.hpp"

namespace stepcast {
namespace {

using LayerShape = std::pair<std::int64_t, std::int64_t>;  // outputs and inputs

// nn.Linear reads its weights transposed. The last one is the head, which stays as it is.
std::set<LayerShape> layers_for_fp8(const Program& program) {
  std::vector<LayerShape> layers;
  for (const Command& command : flattened(program.cycle)) {
    const Gemm* gemm = work_of<Gemm>(command);
    if (gemm != nullptr && gemm->batch == 1 && gemm->transpose_b && !gemm->transpose_a &&
        runs_forward(command, program) && program.origin_of(command).from_shapes &&
        launch_of(command).op.dtype != DType::fp8 && launch_of(command).op.dtype != DType::fp64 &&
        !program.origin_of(command).is_recomputed)
      layers.emplace_back(gemm->n, gemm->k);
  }
  std::set<LayerShape> suited(layers.begin(), layers.end());
  if (suited.size() > 1) suited.erase(layers.back());
  std::erase_if(suited, [](LayerShape each) { return each.first % 16 + each.second % 16 != 0; });
  return suited;
}

LayerShape layer_of(const Command& command, const Program& program) {
  const Gemm& gemm = launch_of(command).op.work.get<Gemm>();
  if (runs_forward(command, program)) return {gemm.n, gemm.k};
  return {computes_weight_gradient(command) ? gemm.m : gemm.k, gemm.n};
}

// Finds an operand's largest magnitude, scales it into range, and lays k along its rows.
class Fp8Casts {
 public:
  Fp8Casts(const Command& gemm, Rewriter& rewriter, const Framework& framework)
      : gemm_(gemm), rewriter_(rewriter), framework_(framework) {}

  // The compiler finds each tensor's scale once.
  void add_compiled(double elements, bool is_first_use) {
    if (is_first_use) add(compiled_operator, pass_over(elements, {2}, {}), KernelFamily::compiled);
    Launch cast = pass_over(elements, {2}, {1});
    cast.speed /= framework_.constants.fp8_cast_slowdown;
    add(compiled_operator, std::move(cast), KernelFamily::compiled);
  }

  void add_eager(double elements, bool is_transposed) {
    constexpr int for_scale = 6;
    add("aten::abs", pass_over(elements, {2}, {2}));
    add("aten::max", pass_over(elements, {2}, {}), KernelFamily::reduction);
    for (int i = 0; i < for_scale; ++i) add("aten::mul", pass_over(1, {4}, {4}));
    add("aten::copy_", pass_over(elements, {2}, {4}));
    add("aten::mul", pass_over(elements, {4}, {4}));
    add("aten::clamp", pass_over(elements, {4}, {4}));
    add("aten::copy_", pass_over(elements, {4}, {1}));
    Launch transpose = pass_over(elements, {1}, {1});
    transpose.speed /= framework_.constants.transpose_slowdown;
    if (is_transposed) add("aten::copy_", std::move(transpose));
  }

  int count() const { return count_; }

 private:
  void add(std::string_view op, Launch launch, KernelFamily family = KernelFamily::pointwise) {
    const NewKernel kernel{.op = op,
                           .statement = "the cast to fp8",
                           .family = family,
                           .dispatch = framework_.constants.cast_dispatch};
    rewriter_.insert_before(
        gemm_, new_kernel(gemm_, kernel, std::move(launch), rewriter_.program(), framework_));
    ++count_;
  }

  const Command& gemm_;
  Rewriter& rewriter_;
  const Framework& framework_;
  int count_ = 0;
};

// The rest of the step is compiled if most of its streaming kernels are.
bool is_mostly_compiled(const Program& program) {
  int lead = 0;
  for (const Command& command : flattened(program.cycle)) {
    const KernelFamily family = program.origin_of(command).family;
    if (family == KernelFamily::compiled) ++lead;
    if (family == KernelFamily::pointwise && command.phase != Phase::optimizer) --lead;
  }
  return lead > 0;
}

}  // namespace

bool has_layers_for_fp8(const Program& program) { return !layers_for_fp8(program).empty(); }

Evidence multiply_in_fp8(Rewriter& rewriter, const Framework& framework) {
  Program& program = rewriter.program();
  const std::set<LayerShape> layers = layers_for_fp8(program);
  Evidence evidence{.subject = "fp8", .is_compiled = is_mostly_compiled(program)};
  for (Command& command : flattened(program.cycle)) {
    const Gemm* found = work_of<Gemm>(command);
    if (found == nullptr || found->batch > 1 || !program.origin_of(command).from_shapes ||
        !layers.contains(layer_of(command, program)))
      continue;
    Gemm gemm = *found;
    const bool is_forward = runs_forward(command, program);
    Fp8Casts casts(command, rewriter, framework);
    if (evidence.is_compiled) {
      casts.add_compiled(real(gemm.m) * real(gemm.k), !gemm.transpose_a);
      casts.add_compiled(real(gemm.n) * real(gemm.k), is_forward);
    } else {
      casts.add_eager(real(gemm.m) * real(gemm.k), gemm.transpose_a);
      casts.add_eager(real(gemm.n) * real(gemm.k), !gemm.transpose_b);
    }
    evidence.touched.add(command, program);
    evidence.launches += casts.count() * weight_in_step(command, program);

    gemm.transpose_a = false;
    gemm.transpose_b = true;
    Launch& launch = launch_of(command);
    Rewriter::change_op(launch, {gemm, DType::fp8, launch.op.implementation});
    if (launch.recorded) launch.recorded->is_replaced = true;
  }
  return evidence;
}

}  // namespace stepcast
