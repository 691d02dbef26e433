#include "backend/op_stream.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend/cuda/check.hpp"
#include "backend/kernels/all.hpp"
#include "model/ops/attention.hpp"
#include "model/ops/clip.hpp"
#include "model/ops/fused.hpp"
#include "model/ops/gemm.hpp"
#include "model/ops/grouped_gemm.hpp"
#include "model/ops/multi_sum.hpp"
#include "model/ops/multi_update.hpp"
#include "model/ops/row_wise.hpp"
#include "sim/ir/memory_plan.hpp"

namespace stepcast {
namespace {

static_assert(gemm_workspace + Bytes{sizeof(Scratch)} == stream_workspace);

// Calls `use` with the work of an Op that has load imbalance.
auto with_tensors(const Op& op, const auto& use) {
  const auto* sums = op.work.get_if<MultiSum>();
  return sums != nullptr ? use(*sums) : use(op.work.get<MultiUpdate>());
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track inside std::function

std::function<void()> bind_to_tensors(const auto& work, const std::vector<Chunk>& chunks,
                                      const KernelCall& operands) {
  return [work, operands, list = std::make_shared<TensorList>(chunks, operands)] {
    launch(work, operands, list->table());
    check(cudaGetLastError());
  };
}

std::vector<Chunk> chunks_of(const Clip& work) {
  std::vector<Chunk> chunks(work.elements, {.elements = 1});
  for (int i = 0; i < work.elements; ++i) chunks[i].tensor = i;
  return chunks;
}

bool has_kernel(const Op& op) {
  const auto* attention = op.work.get_if<Attention>();
  if (op.dtype == DType::fp64) return false;
  if (op.work.is<Fp8Transpose>()) return true;
  if (attention == nullptr) return op.dtype != DType::fp16 && op.dtype != DType::fp8;
  return op.dtype == DType::bf16 && has_tiled_head(*attention);
}

}  // namespace

OpStream::OpStream(const Device& device)
    : sms_(device.sms),
      is_hopper_(device.compute_capability == 90),
      generated_(device.compute_capability) {
  check(cudaMemsetAsync(scratch_.get(), 0, sizeof(Scratch), get()));
}

void OpStream::synchronize() const { check(cudaStreamSynchronize(get())); }

KernelCall OpStream::call(DType dtype, std::vector<const void*> reads,
                          std::vector<void*> writes) const {
  return {.dtype = dtype,
          .reads = std::move(reads),
          .writes = std::move(writes),
          .stream = get(),
          .scratch = reinterpret_cast<Scratch*>(scratch_.get()),
          .sms = sms_};
}

std::function<void()> OpStream::bind(const Op& op, std::vector<const void*> reads,
                                     std::vector<void*> writes) {
  const KernelCall operands = call(op.dtype, std::move(reads), std::move(writes));
  if (op.work.is<Gemm>()) {
    return [&matmul = matmul_for(op), operands, workspace = workspace_.get()] {
      matmul.launch(operands, workspace);
    };
  }

  if (const auto* fused = op.work.get_if<Fused>())
    return generated_.bind(*fused, operands, workspace_.get());
  if (const std::span<const FusedGemm> members = fused_gemms_of(op); !members.empty()) {
    const auto is_possible = [&](const FusedGemm& each) {
      return has_fused_kernel(each, op.dtype);
    };
    if (!is_hopper_ || !std::ranges::all_of(members, is_possible))
      throw UnsupportedOp(fmt::format("no kernel computes {}{}", describe(op),
                                      is_hopper_ ? "" : ": kernels.epilogues is for Hopper GPUs"));
    return generated_.bind(members, operands, workspace_.get());
  }
  if (const auto* clip = op.work.get_if<Clip>())
    return bind_to_tensors(*clip, chunks_of(*clip), operands);
  if (has_load_imbalance(op)) {
    return with_tensors(op, [&](const auto& work) {
      return bind_to_tensors(work, chunks_of(work, op.dtype), operands);
    });
  }

  std::function<void()> bound;
  with_kernel_of(op, [&]<class Kind>(const Kind& work) {
    if constexpr (!std::is_same_v<Kind, Clip>) {
      bound = [work, operands] {
        launch(work, operands);
        check(cudaGetLastError());
      };
    }
  });
  if (!bound || !has_kernel(op)) throw UnsupportedOp("no kernel computes " + describe(op));
  return bound;
}

std::vector<BlockSpan> OpStream::record_blocks(const Op& op, std::vector<const void*> reads,
                                               std::vector<void*> writes) const {
  const KernelCall operands = call(op.dtype, std::move(reads), std::move(writes));
  return with_tensors(op, [&](const auto& work) {
    TensorList list(chunks_of(work, op.dtype), operands);
    list.record_blocks();
    launch(work, operands, list.table());
    check(cudaGetLastError());
    return list.recorded_blocks();
  });
}

const Matmul& OpStream::matmul_for(const Op& op) {
  const auto known = std::ranges::find(matmuls_, op, &std::pair<Op, Matmul>::first);
  if (known != matmuls_.end()) return known->second;
  return matmuls_.emplace_back(op, Matmul(cublas_.get(), op.work.get<Gemm>(), op.dtype)).second;
}

}  // namespace stepcast
