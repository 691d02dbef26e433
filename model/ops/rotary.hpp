#pragma once

#include "model/cost/streaming.hpp"
#include "model/op_shapes.hpp"
#include "model/pack.hpp"
#include "model/schema.hpp"

namespace stepcast {

// Turns elements i and i + head_size / 2 of each head by the token's position in its sample times
// base^(-2i / head_size); backward turns them the other way. x -> y, by token
struct Rotary {
  std::int64_t batch{};
  std::int64_t heads{};
  std::int64_t sequence{};
  std::int64_t head_size{};
  double base{};
  bool backward = false;
  std::int64_t kept_heads = 0;  // the last ones, which are copied as they are

  bool operator==(const Rotary&) const = default;
};

constexpr auto schema_of(const Rotary& /*tag*/) {
  return Schema("rotary", Field{"batch", &Rotary::batch}, Field{"heads", &Rotary::heads},
                Field{"sequence", &Rotary::sequence}, Field{"head_size", &Rotary::head_size},
                Field{"base", &Rotary::base}, Field{"backward", &Rotary::backward},
                Field{"kept_heads", &Rotary::kept_heads});
}

inline bool is_sound(const Rotary& work) {
  return make_a_tensor(work.batch, work.heads, work.sequence, work.head_size) &&
         work.kept_heads >= 0 && work.kept_heads <= work.heads;
}

inline std::string text_of(const Rotary& work) {
  return pass_name("rotary", work.backward) + ' ' +
         shape_text({work.batch, work.heads, work.sequence, work.head_size});
}

inline StreamingKernel kernel_of(const Rotary& work, const Op& op, const Gpu& /*gpu*/) {
  const std::int64_t rows = work.batch * work.sequence;
  const std::int64_t columns = work.heads * work.head_size;
  const StreamingKernel kernel =
      our_row_kernel(rows, columns, pack_for(work.head_size / 2, op.dtype), {150, 13, {2350}});
  return moving(kernel, real(rows * columns), real(rows * columns), op.dtype);
}

}  // namespace stepcast
