// Kernels that sum across blocks. Instruction counts and stalls describe the code, so they hold
// for any GPU. They were fitted to H100 and H200 timings, and rounded.

#include "model/cost/formulas.hpp"
#include "model/cost/streaming.hpp"
#include "model/pack.hpp"

namespace stepcast {
namespace {

// A block sums a strip of columns over its share of the rows. The last block of each strip adds up
// the shares.
struct Strips {
  std::int64_t pack{};  // columns that a thread holds
  std::int64_t count{};
  std::int64_t shares{};  // of each strip
  double rows_each{};     // that a thread loads
  double shares_each{};   // that a thread of the last block adds up
};

constexpr int strip_threads = 256;

Strips cut_into_strips(std::int64_t rows, std::int64_t columns, DType dtype, int wide_lanes,
                       int blocks) {
  const std::int64_t pack = pack_for(columns, dtype);
  const std::int64_t lanes = pack > 1 ? wide_lanes : warp_threads;
  const std::int64_t rows_at_once = strip_threads / lanes;
  const std::int64_t count = divide_up(columns, lanes * pack);
  const auto shares =
      std::clamp<std::int64_t>(blocks / count, 1, divide_up(rows, 8 * rows_at_once));
  return {pack, count, shares, real(divide_up(rows, shares * rows_at_once)),
          real(divide_up(shares, rows_at_once))};
}

StreamingKernel strip_sum(std::int64_t rows, std::int64_t columns, int inputs, const Op& op,
                          const Gpu& gpu) {
  const bool is_ours = op.implementation == Implementation::stepcast;
  const Strips strips = is_ours
                            ? cut_into_strips(rows, columns, op.dtype, packed_strip_lanes,
                                              strip_blocks_per_sm * gpu.sms)
                            : cut_into_strips(rows, columns, op.dtype, warp_threads, 4 * gpu.sms);
  const double pack = real(strips.pack);
  StreamingKernel kernel{.blocks = real(strips.count * strips.shares),
                         .threads = strip_threads,
                         .read = size_of(op.dtype) * real(rows) * real(columns) * inputs};
  if (is_ours) {
    // Rows are loaded four at a time, and the last few one by one.
    const double trips = std::floor(strips.rows_each / 4) + std::fmod(strips.rows_each, 4);
    kernel.registers = 80;
    kernel.trips = trips;
    kernel.is_unrolled = true;
    kernel.instructions = inputs * (8.1 * pack + strips.rows_each * (6.8 + 8.8 * pack));
    kernel.stalls = {87 + trips * (inputs == 1 ? 130 : 180)};
    kernel.finish = {3200 + strips.shares_each * inputs * 430};
  } else {
    kernel.registers = 32 * inputs;
    kernel.instructions = inputs * (100 + strips.rows_each * (6 + 3 * pack));
    kernel.stalls = {800 + strips.rows_each * 200};
    kernel.finish = {2500 + strips.shares_each * inputs * 200};
  }
  if (strips.shares == 1) kernel.finish = {};
  return kernel;
}

// Each thread keeps four 16-byte loads in flight.
StreamingKernel our_sum(const Reduction& work, DType dtype, const Gpu& gpu) {
  constexpr int threads = 256;
  const Bytes size = size_of(dtype) * real(work.elements);
  const double batches = std::ceil(size / Bytes{64} / threads);
  const double blocks = std::min(batches, real(summing_blocks_per_sm * gpu.sms));
  return {.blocks = blocks,
          .threads = threads,
          .instructions = 77 + real(work.elements) / (blocks * threads) * 8.8,
          .stalls = {75 + std::ceil(batches / blocks) * 120},
          .trips = std::ceil(batches / blocks),
          .is_unrolled = true,
          .finish = {blocks > 1 ? 2800.0 : 0},
          .read = size};
}

}  // namespace

StreamingKernel kernel_of(const ColumnSum& work, const Op& op, const Gpu& gpu) {
  const int inputs = work.function == ColumnSum::Function::bias_gradient ? 1 : 2;
  return strip_sum(work.rows, work.columns, inputs, op, gpu);
}

// PyTorch's rule: one block until its threads would have 256 values each; then enough blocks to
// fill the GPU, with between 16 and 256 values for each thread.
StreamingKernel kernel_of(const Reduction& work, const Op& op, const Gpu& gpu) {
  if (op.implementation == Implementation::stepcast) return our_sum(work, op.dtype, gpu);
  constexpr int threads = 512;
  const double values = real(work.elements) / threads;
  const double to_fill =
      real(gpu.sms) * std::max(1.0, std::floor(real(gpu.threads_per_sm) / threads));
  const double blocks =
      values < 256 ? 1
                   : std::max(std::min(to_fill, std::ceil(values / 16)), std::ceil(values / 256));
  const double each = values / blocks;
  return {.blocks = blocks,
          .threads = threads,
          .instructions = 210 + each * 9.1,
          .stalls = {std::ceil(size_of(op.dtype) * each / Bytes{16}) * 230},
          .finish = {blocks > 1 ? 5500.0 : 0},
          .read = size_of(op.dtype) * real(work.elements)};
}

// Sums down each channel, and then a pass that applies them.
std::pair<StreamingKernel, StreamingKernel> kernels_of(const BatchNorm& work, const Op& op,
                                                       const Gpu& gpu) {
  const int inputs = work.backward ? 2 : 1;
  const Chain apply{.functions = {Elementwise::Function::add, Elementwise::Function::add},
                    .elements = work.rows * work.columns,
                    .inputs = inputs};
  StreamingKernel sums = strip_sum(work.rows, work.columns, inputs, op, gpu);
  StreamingKernel pass = kernel_of(apply, op, gpu);
  if (op.implementation == Implementation::pytorch) {
    // Both go one element at a time, and the forward sums are Welford's.
    const auto per_thread = [&](const StreamingKernel& kernel) {
      return real(apply.elements) / (kernel.blocks * kernel.threads);
    };
    sums.instructions += per_thread(sums) * (work.backward ? 61 : 110);
    sums.finish += Cycles{3600};
    pass.instructions += per_thread(pass) * 13;
  }
  return {sums, pass};
}

}  // namespace stepcast
