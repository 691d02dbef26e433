#include "model/ops/attention.hpp"
#include "sim/passes/autocast.hpp"
#include "sim/passes/footprint.hpp"
#include "sim/passes/passes.hpp"

namespace stepcast {
namespace {

bool would_lower(const Command& command, DType to) {
  if (!multiplies(command)) return false;
  const Op& op = launch_of(command).op;
  // allow_tf32 does not reach the attention kernels.
  if (to == DType::tf32) return op.dtype == DType::fp32 && !op.work.is<Attention>();
  return op.dtype == DType::fp32 || op.dtype == DType::tf32;
}

// cuDNN's GEMMs are in tf32 by default, and their sizes are not recorded.
std::vector<Command*> recurrent_in_fp32(Program& program) {
  std::vector<Command*> kernels;
  for (Command& command : flattened(program.cycle)) {
    const Origin& origin = program.origin_of(command);
    if (!is_kernel(command) || !is_recurrent(origin)) continue;
    if (matches("half", origin.name) || matches("bfloat", origin.name)) return {};
    kernels.push_back(&command);
  }
  return kernels;
}

// Over the cycle, without collectives.
struct KernelTimes {
  Seconds all;
  Seconds lowered;
  EnumMap<DType, Seconds> of_gemms;
};

KernelTimes kernel_times(const Program& program, DType to) {
  KernelTimes times;
  for (const Command& command : flattened(program.cycle)) {
    if (!is_kernel(command) || command.phase == Phase::communication) continue;
    const Launch& launch = launch_of(command);
    const Seconds time =
        launch.recorded ? to_seconds(launch.recorded->time) * launch.recorded->growth : Seconds{};
    times.all += time;
    if (would_lower(command, to)) times.lowered += time;
    if (multiplies(command) || program.origin_of(command).family == KernelFamily::gemm)
      times.of_gemms[launch.op.dtype] += time;
  }
  return times;
}

std::optional<Obstacle> obstacle_to(DType to, const KernelTimes& times, bool has_shapes) {
  // Below these, autocast's casts cost more than its GEMMs save.
  constexpr double least_share = 0.05;
  constexpr Seconds least_time = microseconds(50);

  const auto& [all, lowered, of_gemms] = times;
  const Seconds narrow = of_gemms[DType::bf16] + of_gemms[DType::fp16] + of_gemms[DType::fp8];
  if (of_gemms[DType::fp64] > lowered + narrow) return Obstacle::fp64;
  if (to != DType::tf32 && narrow > lowered) return Obstacle::already_done;
  if (lowered.value == 0) {
    const bool knows_types = has_shapes || (narrow + of_gemms[DType::tf32]).value > 0;
    return knows_types ? Obstacle::nothing_to_change : Obstacle::no_shapes;
  }
  if (to == DType::tf32 || (lowered >= all * least_share && lowered >= least_time))
    return std::nullopt;
  return Obstacle::too_small;
}

}  // namespace

Evidence lower_precision(Rewriter& rewriter, const Framework& framework, DType to) {
  Program& program = rewriter.program();
  Evidence evidence{.subject = std::string(enum_name(to)), .has_shapes = has_shapes(program)};
  if (to == DType::fp8) {
    evidence.obstacle = evidence.has_shapes ? Obstacle::nothing_to_change : Obstacle::no_shapes;
    return evidence;
  }
  const bool is_narrow = to == DType::bf16 || to == DType::fp16;
  const std::vector<Command*> recurrent =
      is_narrow ? recurrent_in_fp32(program) : std::vector<Command*>();
  std::vector<Command*> gemms;
  for (Command& command : flattened(program.cycle)) {
    if (!would_lower(command, to)) continue;
    gemms.push_back(&command);
    evidence.touched.add(command, program);
  }
  KernelTimes times = kernel_times(program, to);
  for (const Command* command : recurrent) {
    evidence.touched.add(*command, program);
    times.lowered += to_seconds(recorded_time(*command));
  }
  evidence.whole = times.all / program.steps_per_cycle;
  evidence.obstacle =
      to == DType::fp32 ? Obstacle::only_lowers : obstacle_to(to, times, evidence.has_shapes);
  if (evidence.obstacle) return evidence;

  // Each gets another kernel, so its recorded time tells little of its new one.
  for (Command* command : gemms) {
    Launch& launch = launch_of(*command);
    Rewriter::change_op(launch, {launch.op.work, to, launch.op.implementation});
    if (launch.recorded) launch.recorded->is_replaced = true;
  }
  for (Command* command : recurrent)
    launch_of(*command).speed *= framework.constants.recurrent_speed_up;
  if (is_narrow)
    evidence.launches = autocast_around({gemms.data(), gemms.size()}, to, rewriter, framework);
  if (to == DType::fp16) evidence.adds_grad_scaler = add_grad_scaler(rewriter, framework);
  return evidence;
}

}  // namespace stepcast
