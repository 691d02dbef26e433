// The memory-bound kernels that only transformers have. Their bytes and grids are the backend's.
// Their instruction counts and stalls are those of the fitted kernel whose code is most like
// theirs.

#include <numeric>

#include "model/cost/formulas.hpp"
#include "model/cost/streaming.hpp"

namespace stepcast {
namespace {

StreamingKernel moving(StreamingKernel like, double read, double written, DType dtype) {
  like.read = size_of(dtype) * read;
  like.written = size_of(dtype) * written;
  return like;
}

// A thread for each pack of so many elements.
StreamingKernel flat(std::int64_t elements, const Op& op, const Gpu& gpu) {
  return kernel_of(Elementwise{Elementwise::Function::add, elements}, op, gpu);
}

}  // namespace

StreamingKernel kernel_of(const Embedding& work, const Op& op, const Gpu& gpu) {
  using enum Embedding::Function;
  const std::int64_t matrix = work.rows * work.columns;
  const std::int64_t table = work.entries * work.columns;
  const double looked_up = real(std::min(matrix, table));
  switch (work.function) {
    case tokens: return moving(flat(matrix, op, gpu), looked_up, real(matrix), op.dtype);
    case positions:
      return moving(flat(matrix, op, gpu), real(matrix + work.sequence * work.columns),
                    real(matrix), op.dtype);
    case positions_backward:
      return moving(flat(table, op, gpu), real(matrix), real(table), op.dtype);
    case tokens_backward: break;
  }
  // Each block goes through all the tokens, and then through the rows of its own, one by one.
  constexpr int threads = 128;
  constexpr double tokens_in_flight = 8 * warp_threads;
  const double blocks = std::min(real(work.entries), 8.0 * gpu.sms);
  const double own_rows = std::ceil(real(work.rows) / blocks);
  const StreamingKernel scatter{
      .blocks = blocks,
      .threads = threads,
      .instructions = real(work.rows) / threads * 10 + own_rows * real(work.columns) / threads * 14,
      .stalls = {std::ceil(real(work.rows) / tokens_in_flight) * 260},
      .trips = 2 * own_rows};
  return moving(scatter, real(matrix) + (work.adds ? looked_up : 0),
                work.adds ? looked_up : real(table), op.dtype);
}

StreamingKernel kernel_of(const Rotary& work, const Op& op, const Gpu& gpu) {
  return kernel_of(RowWise{RowWise::Function::cross_entropy_backward, work.batch * work.sequence,
                           work.heads * work.head_size},
                   op, gpu);
}

StreamingKernel kernel_of(const Heads& work, const Op& op, const Gpu& gpu) {
  const std::int64_t head = work.batch * work.sequence * work.head_size;
  const std::int64_t by_token =
      head * std::accumulate(work.parts.begin(), work.parts.end(), std::int64_t{0});
  const double by_head = real(head * work.heads * std::ssize(work.parts));
  return moving(flat(by_token, op, gpu), work.merge ? by_head : real(by_token),
                work.merge ? real(by_token) : by_head, op.dtype);
}

// It loads only the scores that the mask lets through, and writes them all.
StreamingKernel kernel_of(const MaskedSoftmax& work, const Op& op, const Gpu& gpu) {
  const auto like =
      work.backward ? RowWise::Function::layernorm_backward : RowWise::Function::layernorm;
  StreamingKernel kernel =
      kernel_of(RowWise{like, work.matrices * work.sequence, work.sequence}, op, gpu);
  const double reach = work.window > 0 ? std::min(real(work.window) / real(work.sequence), 1.0) : 1;
  if (work.causal) kernel.read = kernel.read * (reach - reach * reach / 2);
  return kernel;
}

// One block follows a pointer to each sum.
StreamingKernel kernel_of(const Clip& work, const Op& op, const Gpu& gpu) {
  StreamingKernel kernel = kernel_of(Reduction{work.elements}, op, gpu);
  kernel.trips += 1;
  return kernel;
}

}  // namespace stepcast
