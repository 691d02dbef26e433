// Kernels that work along rows. Instruction counts and stalls describe the code, so they hold for
// any GPU. They were fitted to H100 and H200 timings, and rounded.

#include <bit>

#include "model/cost/formulas.hpp"
#include "model/cost/streaming.hpp"
#include "model/pack.hpp"

namespace stepcast {
namespace {

using Function = RowWise::Function;

StreamingKernel block_per_row(const RowWise& work, int threads, double pack, const RowCode& code) {
  const double per_thread = real(work.columns) / threads;
  return {.blocks = real(work.rows),
          .threads = threads,
          .registers = code.registers,
          .instructions = code.fixed_instructions + per_thread * code.instructions_per_element,
          .stalls = code.fixed_stalls + code.stalls_per_load * std::ceil(per_thread / pack)};
}

// Welford's update makes this one heavy on instructions. Rows that its packs of four do not
// divide go one element at a time.
StreamingKernel pytorch_layernorm(const RowWise& work, DType dtype) {
  const double backward = work.function == Function::layernorm_backward ? 1.25 : 1;
  return block_per_row(work, 128, work.columns % 4 == 0 ? 4 : 1,
                       {.fixed_instructions = 250,
                        .instructions_per_element = 47 * backward,
                        .fixed_stalls = {2200},
                        .stalls_per_load = {460},
                        .registers = size_of(dtype) < Bytes{4} ? 32 : 40});
}

// Short rows get a warp each, which holds them in registers, padded to a power of two. Longer
// ones get a block of 1,024 threads, whose barriers cost more than its arithmetic.
StreamingKernel pytorch_softmax(const RowWise& work) {
  if (work.columns <= 2048) {
    const double held =
        std::ceil(real(std::bit_ceil(static_cast<std::uint64_t>(work.columns))) / warp_threads);
    return {.blocks = std::ceil(real(work.rows) / 4),
            .threads = 4 * warp_threads,
            .registers = std::max(32, 16 + static_cast<int>(held)),
            .instructions = 6.6 + held * 29 + real(work.columns) / warp_threads * 23,
            .stalls = {460 + held * 8}};
  }
  constexpr int threads = 1024;
  const std::int64_t held = divide_up(work.columns, threads);
  if (held >= 10) {  // too long for registers: three passes over the row
    return block_per_row(work, threads, 4, {21, 40, {2500}, {900}});
  }
  return {.blocks = real(work.rows),
          .threads = threads,
          .registers = held <= 6 ? 32 : 40,
          .instructions = 21 + real(held) * 78,
          .stalls = {2500 + real(held) * 350}};
}

RowCode our_code(Function function) {
  switch (function) {
    case Function::rmsnorm:
    case Function::layernorm: return {160, 24, {820}, {510}};
    case Function::rmsnorm_backward:
    case Function::layernorm_backward: return {250, 33, {330}, {260}};
    case Function::cross_entropy_backward: return {48, 18, {120}, {86}};
    case Function::cross_entropy_and_gradient: return {280, 35, {330}, {760}};
    default: return {230, 17, {210}, {670}};
  }
}

StreamingKernel launch_of(const RowWise& work, const Op& op, const Gpu& gpu) {
  if (work.function == Function::mse || work.function == Function::mse_backward) {
    return kernel_of(Elementwise{Elementwise::Function::add, work.rows * work.columns}, op, gpu);
  }
  if (op.implementation == Implementation::stepcast)
    return our_row_kernel(work.rows, work.columns, pack_for(work.columns, op.dtype),
                          our_code(work.function));
  const bool is_norm =
      work.function == Function::layernorm || work.function == Function::layernorm_backward ||
      work.function == Function::rmsnorm || work.function == Function::rmsnorm_backward;
  return is_norm ? pytorch_layernorm(work, op.dtype) : pytorch_softmax(work);
}

}  // namespace

StreamingKernel our_row_kernel(std::int64_t rows, std::int64_t columns, std::int64_t pack,
                               RowCode code) {
  const int threads = threads_for_row(columns, pack);
  if (pack == 1) code.instructions_per_element += 26;
  // A thread with no pack left to load still goes round with its warp.
  const std::int64_t trips = divide_up(columns, threads * pack);
  StreamingKernel kernel =
      block_per_row({.rows = rows, .columns = trips * threads * pack}, threads, real(pack), code);
  kernel.trips = real(trips);
  kernel.is_unrolled = true;
  return kernel;
}

StreamingKernel kernel_of(const RowWise& work, const Op& op, const Gpu& gpu) {
  using enum RowWise::Function;
  const auto is_one_of = [&](auto... functions) { return ((work.function == functions) || ...); };
  const Bytes matrix = size_of(op.dtype) * real(work.rows) * real(work.columns);
  const bool is_loss = is_one_of(mse, cross_entropy);

  StreamingKernel kernel = launch_of(work, op, gpu);
  kernel.read =
      matrix * (is_one_of(layernorm_backward, rmsnorm_backward, mse, mse_backward, softmax_backward)
                    ? 2
                    : 1);
  kernel.written = is_loss ? Bytes{} : matrix;
  if (work.function == cross_entropy_and_gradient) {
    // It reads each row again, once every resident block has read one.
    const double resident = std::min(kernel.blocks, real(resident_blocks(kernel, gpu)) * gpu.sms);
    kernel.wasted = matrix * missed_after(matrix * (resident / real(work.rows)), gpu).value;
  }
  if (is_loss || work.function == cross_entropy_and_gradient) {
    // The last block's threads add up a value from each block, eight at a time.
    const double trips = std::ceil(std::min(kernel.blocks, 2048.0) / kernel.threads / 8);
    kernel.finish = {210 + (kernel.blocks > 1 ? 2300 + trips * 870 : 0)};
  }
  return kernel;
}

}  // namespace stepcast
