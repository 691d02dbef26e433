// What every generated kernel is made of. The generator puts these before it:
//
//   T      what stores an element: a float, or the unsigned short of a bf16
//   Word   what a pack is made of: an unsigned, or T where a pack is shorter than that
//   the RowLayout's columns, pack, packs, team, teams, is_flat and has_sums
//   kernels/functions.cuh
//
// Users have no CUDA headers, so it includes nothing.

namespace stepcast {

constexpr int held = pack * packs;

// Of a GEMM. Its rows then leave L2 first, so that the GEMM's panels stay.
constexpr bool is_epilogue = team == 1;

// A thread's part of one row, in registers.
struct Values {
  float of[held];

  __device__ float& operator[](int i) { return of[i]; }
  __device__ float operator[](int i) const { return of[i]; }
};

template <class Function, class... Inputs>
__device__ Values each(Function function, const Inputs&... inputs) {
  Values results;
#pragma unroll
  for (int i = 0; i < held; ++i) results[i] = function(inputs[i]...);
  return results;
}

// Neighbouring threads hold neighbouring packs, so that a warp's accesses coalesce.
__device__ int column_of(int index) {
  return (index / pack * team + threadIdx.x) * pack + index % pack;
}

// The row that a team is at. Past the last, it has no columns, but still meets every barrier.
struct Row {
  long long elements;  // of the whole matrix
  long long index = 1LL * blockIdx.x * teams + threadIdx.y;
  int turn = 0;
  bool is_inside = true;  // in an epilogue, this alone tells

  __device__ long long start() const { return index * columns; }
  // The first test is settled while compiling: a block with one row and one team always has it.
  __device__ bool exists() const {
    if constexpr (is_epilogue) return is_inside;
    return (teams == 1 && !has_sums && index == blockIdx.x) || start() < elements;
  }
  __device__ bool block_has_work() const { return (index - threadIdx.y) * columns < elements; }
  __device__ bool has(int column) const {
    return column < columns && (is_flat ? start() + column < elements : exists());
  }
  __device__ Row ahead(long long rows) const { return {elements, index + rows, turn}; }
  __device__ Row next() const { return ahead(1LL * gridDim.x * teams); }
};

// ---- Loads and stores

// As stored: up to 16 bytes, in words where they are whole.
constexpr int pack_bytes = pack * sizeof(T);
struct alignas(pack_bytes) Pack {
  Word words[pack_bytes / sizeof(Word)];
};

struct Packs {
  Pack of[packs];
};

__device__ Values widen(const Packs& stored) {
  constexpr int in_word = sizeof(Word) / sizeof(T);
  Values values;
#pragma unroll
  for (int i = 0; i < held; ++i) {
    const unsigned word = stored.of[i / pack].words[i % pack / in_word];
    // A bf16 is the upper half of a float.
    values[i] = __uint_as_float(sizeof(T) == 4     ? word
                                : i % in_word == 0 ? word << 16
                                                   : word & 0xFFFF0000);
  }
  return values;
}

__device__ Pack narrow(const float* values) {
  constexpr int in_word = sizeof(Word) / sizeof(T);
  Pack stored;
#pragma unroll
  for (int i = 0; i < pack; i += in_word) {
    unsigned word = __float_as_uint(values[i]);
    if constexpr (sizeof(T) == 2) {
      asm("cvt.rn.bf16x2.f32 %0, %1, %2;"
          : "=r"(word)
          : "f"(values[i + in_word - 1]), "f"(values[i]));
    }
    stored.words[i / in_word] = static_cast<Word>(word);
  }
  return stored;
}

// What moves a whole pack of an epilogue.
template <int Bytes>
struct Whole {
  using Type = uint4;
};
template <>
struct Whole<8> {
  using Type = uint2;
};

template <class Stored>
__device__ Stored load_pack(const T* from) {
  if constexpr (is_epilogue) {
    using Words = typename Whole<sizeof(Stored)>::Type;
    return __builtin_bit_cast(Stored, __ldcs(reinterpret_cast<const Words*>(from)));
  } else {
    return *reinterpret_cast<const Stored*>(from);
  }
}

// Starts the loads of a row. Nothing waits for them until they are widened.
__device__ Packs fetch(const Row& row, const T* matrix) {
  Packs stored{};
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    const int column = column_of(p * pack);
    if (row.has(column)) stored.of[p] = load_pack<Pack>(matrix + row.start() + column);
  }
  return stored;
}

__device__ void prefetch(const Row& row, const T* matrix) {
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    const int column = column_of(p * pack);
    if (row.has(column))
      asm volatile("prefetch.global.L2 [%0];" ::"l"(matrix + row.start() + column));
  }
}

template <class Scalar>
__device__ Scalar fetch_scalar(const Row& row, const Scalar* of_rows) {
  return row.exists() ? of_rows[row.index] : 0;
}

__device__ Values load_vector(const T* vector) { return widen(fetch(Row{columns, 0}, vector)); }

// As one instruction. Left to itself, the compiler often stores a pack word by word.
template <class Stored>
__device__ void store_pack(T* to, const Stored& stored) {
  if constexpr (is_epilogue) {
    using Words = typename Whole<sizeof stored>::Type;
    __stcs(reinterpret_cast<Words*>(to), __builtin_bit_cast(Words, stored));
  } else if constexpr (sizeof stored == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(stored.words[0]),
                 "r"(stored.words[1]), "r"(stored.words[2]), "r"(stored.words[3]));
  } else {
    *reinterpret_cast<Stored*>(to) = stored;
  }
}

// Returns the values as they were stored, so that this kernel goes on with what others will see.
__device__ Values store(const Row& row, T* matrix, const Values& values) {
  Packs stored;
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    const int column = column_of(p * pack);
    stored.of[p] = narrow(values.of + p * pack);
    if (row.has(column)) store_pack(matrix + row.start() + column, stored.of[p]);
  }
  return widen(stored);
}

// A thread's part of a row in fp8. Such rows are whole packs.
struct Narrow {
  struct alignas((pack + 1) / 2 * 2) Pairs {
    unsigned short of[(pack + 1) / 2];
  } of[packs];
};

__device__ void store(const Row& row, unsigned char* matrix, const Narrow& values) {
  for (int p = 0; p < packs; ++p) {
    const int column = column_of(p * pack);
    if (row.has(column))
      *reinterpret_cast<Narrow::Pairs*>(matrix + row.start() + column) = values.of[p];
  }
}

__device__ void store_scalar(const Row& row, float* of_rows, float value) {
  if (row.exists() && threadIdx.x == 0) of_rows[row.index] = value;
}

// ---- Along a row

template <class Combine>
__device__ float over_thread(const Row& row, const Values& values) {
  float result = Combine::identity;
#pragma unroll
  for (int p = 0; p < packs; ++p) {
    float of_pack = values[p * pack];
#pragma unroll
    for (int i = 1; i < pack; ++i) of_pack = Combine{}(of_pack, values[p * pack + i]);
    if (row.has(column_of(p * pack))) result = Combine{}(result, of_pack);
  }
  return result;
}

__shared__ float2 by_warp[2][team > warp_size ? teams : 1][(team + warp_size - 1) / warp_size];

// Combines two rows of values at once, and gives every thread of the team the results. Calls
// alternate between two places in shared memory, which spares each a second barrier.
template <class Combine>
__device__ float2 along_row(Row& row, const Values& first, const Values& second) {
  const auto over_warp = [](float2 pair) {
    constexpr int lanes = team < warp_size ? team : warp_size;
    return float2{warp_reduce<Combine, lanes>(pair.x), warp_reduce<Combine, lanes>(pair.y)};
  };
  const float2 of_warp =
      over_warp({over_thread<Combine>(row, first), over_thread<Combine>(row, second)});
  if constexpr (team <= warp_size) return of_warp;

  const int lane = threadIdx.x % warp_size;
  float2* warps = by_warp[row.turn ^= 1][threadIdx.y];
  if (lane == 0) warps[threadIdx.x / warp_size] = of_warp;
  __syncthreads();
  return over_warp(lane < team / warp_size ? warps[lane]
                                           : float2{Combine::identity, Combine::identity});
}

template <class Combine>
__device__ float along_row(Row& row, const Values& values) {
  return along_row<Combine>(row, values, values).x;
}

}  // namespace stepcast
