// Instruction counts and stalls describe the code, so they hold for any GPU. They were fitted to
// H100 and H200 timings, and rounded.

#include "model/ops/row_wise.hpp"

#include <fmt/format.h>

#include <bit>

#include "model/cost/formulas.hpp"
#include "model/launch_shapes.hpp"
#include "model/ops/elementwise.hpp"
#include "model/pack.hpp"

namespace stepcast {
namespace {

// Welford's update makes this one heavy on instructions. Rows that its packs of four do not
// divide go one element at a time.
StreamingKernel pytorch_layernorm(const RowWise& work, DType dtype) {
  const double backward = work.function == RowWise::Function::layernorm_backward ? 1.25 : 1;
  return block_per_row(work.rows, work.columns, 128, work.columns % 4 == 0 ? 4 : 1,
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
    return block_per_row(work.rows, work.columns, threads, 4, {21, 40, {2500}, {900}});
  }
  return {.blocks = real(work.rows),
          .threads = threads,
          .registers = held <= 6 ? 32 : 40,
          .instructions = 21 + real(held) * 78,
          .stalls = {2500 + real(held) * 350}};
}

RowCode our_code(RowWise::Function function) {
  switch (function) {
    case RowWise::Function::rmsnorm:
    case RowWise::Function::layernorm: return {160, 24, {820}, {510}};
    case RowWise::Function::rmsnorm_backward:
    case RowWise::Function::layernorm_backward: return {250, 33, {330}, {260}};
    case RowWise::Function::cross_entropy_backward: return {48, 18, {120}, {86}};
    case RowWise::Function::cross_entropy: return {230, 12, {210}, {670}};
    default: return {230, 17, {210}, {670}};
  }
}

bool is_norm(const RowWise& work) {
  using enum RowWise::Function;
  return work.function == layernorm || work.function == layernorm_backward ||
         work.function == rmsnorm || work.function == rmsnorm_backward;
}

StreamingKernel row_launch(const RowWise& work, const Op& op, const Gpu& gpu) {
  if (work.function == RowWise::Function::mse || work.function == RowWise::Function::mse_backward) {
    return kernel_of(Elementwise{Elementwise::Function::add, work.rows * work.columns}, op, gpu);
  }
  if (work.function == RowWise::Function::cross_entropy_and_gradient) {
    const std::int64_t pack = pack_for(work.columns, op.dtype);
    const int threads = threads_for_long_row(work.columns, pack);
    // The larger a block, the more of an SM's warps wait at the same time. These are from
    // stepcast-fit-transformer.
    return block_per_row(work.rows, work.columns, threads, real(pack),
                         {620, 31, {2.6 * threads}, {1.5 * threads}, /*registers=*/56});
  }
  if (op.implementation == Implementation::stepcast)
    return our_row_kernel(work.rows, work.columns, pack_for(work.columns, op.dtype),
                          our_code(work.function));
  return is_norm(work) ? pytorch_layernorm(work, op.dtype) : pytorch_softmax(work);
}

// How often a kernel goes over a row again, which it does not keep in registers.
int rereads_of(const RowWise& work, const Op& op) {
  using enum RowWise::Function;
  if (work.function == cross_entropy_and_gradient) return 1;
  if (op.implementation == Implementation::stepcast || work.function == mse ||
      work.function == mse_backward)
    return 0;
  if (is_norm(work)) return 1;
  constexpr int most_held = 9;  // by each of a softmax's 1,024 threads
  return divide_up(work.columns, 1024) > most_held ? 2 : 0;
}

}  // namespace

std::string text_of(const RowWise& work) {
  return fmt::format("{} {}×{}", enum_name(work.function), work.rows, work.columns);
}

StreamingKernel kernel_of(const RowWise& work, const Op& op, const Gpu& gpu) {
  using enum RowWise::Function;
  const auto is_one_of = [&](auto... functions) { return ((work.function == functions) || ...); };
  const Bytes matrix = size_of(op.dtype) * real(work.rows) * real(work.columns);
  const bool is_loss = is_one_of(mse, cross_entropy);

  StreamingKernel kernel = row_launch(work, op, gpu);
  kernel.read =
      matrix * (is_one_of(layernorm_backward, rmsnorm_backward, mse, mse_backward, softmax_backward)
                    ? 2
                    : 1);
  kernel.written = is_loss ? Bytes{} : matrix;
  if (const int again = rereads_of(work, op); again > 0) {
    // It reads each row again, once every resident block has read one.
    const double resident = std::min(kernel.blocks, real(resident_blocks(kernel, gpu)) * gpu.sms);
    // stepcast's starts again from the row's end, and lets L2 drop what it is done with.
    const Bytes moved = op.implementation == Implementation::stepcast
                            ? kernel.read / 2
                            : kernel.read + kernel.written;
    kernel.wasted =
        kernel.read * (again * missed_after(moved * (resident / real(work.rows)), gpu).value);
  }
  if (is_loss || work.function == cross_entropy_and_gradient) {
    // The last block's threads add up a value from each block, eight at a time.
    const double trips = std::ceil(std::min(kernel.blocks, 2048.0) / kernel.threads / 8);
    kernel.finish = {210 + (kernel.blocks > 1 ? 2300 + trips * 870 : 0)};
  }
  return kernel;
}

}  // namespace stepcast
