#pragma once

// A miniature of PyTorch whose tensors have sizes and no values. A model that is written against it
// launches what PyTorch would, and allocates as PyTorch would, in the same order.

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "model/machine/gpu.hpp"
#include "model/tensor.hpp"
#include "sim/import/eager/allocator.hpp"
#include "sim/import/eager/trace_writer.hpp"

namespace stepcast::eager {

struct GradNode;
struct Torch;

// Operations on each element, by the arithmetic that they take.
using OperationCounts = EnumMap<AtenOperator::Arithmetic, double>;

// The memory of a tensor and its views. Under torch.compile, an elementwise result has none until
// something needs it. Until then it is a formula, which each of its users computes again.
struct Buffer : NonCopyable {
  Buffer(Torch& owner, Bytes bytes) : torch(owner), size(bytes) {}
  ~Buffer();

  void allocate(MemoryPart part);

  Torch& torch;
  Bytes size;
  std::optional<CachingAllocator::Address> address;

  std::vector<std::shared_ptr<Buffer>> inputs;  // of its formula
  std::optional<AtenOperator::Arithmetic> arithmetic;
  bool is_sum = false;             // of two tensors of its shape
  std::weak_ptr<Buffer> narrowed;  // its cast, which a compiler makes only once
};

struct Value {
  Shape shape;
  Shape strides;
  DType dtype{};
  std::shared_ptr<Buffer> buffer;

  // Where its gradient goes; null if it needs none.
  std::shared_ptr<GradNode> node;
  int slot{};

  explicit operator bool() const { return buffer != nullptr; }
  double elements() const;
  bool is_contiguous() const;
  Value detached() const { return {shape, strides, dtype, buffer}; }
};

using Values = std::vector<Value>;

// Takes the gradients of the results, and returns those of the inputs; empty where none is needed.
// What it has captured stays alive until it has run.
using Backward = std::function<Values(Values&)>;

struct GradNode {
  std::string_view name;
  Values inputs;  // with no memory
  Backward backward;
  Values gradients;       // of its results, as they arrive
  NameId module = no_id;  // that made it

  // Of a parameter.
  bool is_parameter = false;
  bool is_summed_by_gemm = false;  // its GEMM adds to the gradient that it has
  int uses{};                      // that have yet to send a gradient
  Value gradient;
};

// The kernel that Inductor is putting together. It is launched once something else must be.
struct FusedKernel {
  double elements{};
  std::vector<std::shared_ptr<Buffer>> touched;
  Bytes read;
  Bytes written;
  OperationCounts operations;
};

// What selective checkpointing keeps of a layer's first run for its second.
struct KeptResults {
  bool is_second_run = false;
  int gemms{};
  std::deque<Value> values;
};

struct Torch : NonCopyable {
  explicit Torch(const Gpu& card) : gpu(card) {}

  const Gpu& gpu;
  CachingAllocator allocator;
  TraceWriter trace{allocator};

  std::optional<DType> autocast;
  bool uses_tf32 = false;
  bool is_compiled = false;
  bool needs_gradients = true;
  bool has_fused_casts = false;                         // to fp8, as Transformer Engine's are
  std::function<void(const GradNode&)> after_gradient;  // of a parameter
  KeptResults* kept = nullptr;

  std::vector<std::shared_ptr<GradNode>> tape;
  TraceWriter::Position last_save;                     // of a tensor, for the backward pass
  std::vector<std::pair<const Buffer*, Value>> casts;  // of parameters, which autocast keeps
  FusedKernel fused;
};

inline Torch& torch_of(const Value& value) { return value.buffer->torch; }

// ---- Tensors

Shape contiguous_strides(const Shape& shape);
// With its dimensions in memory in the order of `like`'s, if that is given.
Value formula(Torch& torch, Shape shape, DType dtype, const Value* like = nullptr);
Value empty(Torch& torch, Shape shape, DType dtype, const Value* like = nullptr);
Value parameter(Value value, bool is_trained);
// Gives it memory, with no kernel, and takes that away. Its views follow.
void allocate(const Value& value, MemoryPart part);
void release(const Value& value);
void label(const Value& value, MemoryPart part);

// ---- Autograd

// Has the results' gradients go through `backward`, if any input needs one.
void track(std::string_view name, const Values& inputs, std::span<Value> results,
           Backward backward);
Value tracked(std::string_view name, const Values& inputs, Value result, Backward backward);

// For the backward pass.
Value saved(const Value& value);

// Runs the tape from that tensor, whose gradient is given, and empties it.
void run_backward(const Value& root, Value gradient);

// Passes its input on, and calls `action` when the backward pass gets there.
Value with_backward_hook(const Value& x, std::function<void()> action);

// An input that needs a gradient, whatever it came from.
Value needing_gradient(Value x);

// How much of a layer is run again in the backward pass.
enum class Rerun {
  all,        // as Megatron does it
  needed,     // it stops once it has all that the backward pass needs
  selective,  // and has kept the result of attention, and of every other GEMM
};

// Activation checkpointing: keeps only the input, and runs the layer again in the backward pass.
Value checkpointed(const std::function<Value(const Value&)>& layer, const Value& input,
                   Rerun rerun);

// The result of `compute`, unless selective checkpointing has kept it.
Value kept_or(Torch& torch, bool is_gemm, const std::function<Value()>& compute);

// While it lives, operators run at once, also inside a compiled model.
class Uncompiled : NonCopyable {
 public:
  explicit Uncompiled(Torch& torch);
  ~Uncompiled() { torch_.is_compiled = was_compiled_; }

 private:
  Torch& torch_;
  bool was_compiled_;
};

}  // namespace stepcast::eager
