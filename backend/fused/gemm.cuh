// GEMMs whose epilogue has warps of its own. The generator puts these before it:
//
//   is_fp8, a_is_e5m2, transpose_a, transpose_b, has_bias, has_addend
//   gemm_count, tile_rows, tile_columns, epilogue_warps, shared_bytes
//   the library of rows.cuh, for teams of one thread whose row is one pack
//
// Blocks stay on their SM, and take tiles in turn. In each, one thread starts the copies of A's and
// B's panels, and two groups of four warps multiply them. Those leave the product in shared memory
// and go on to the next tile, while the remaining warps take it through the epilogue.

namespace stepcast {

constexpr int group_threads = 4 * warp_size;
constexpr int group_rows = tile_rows / 2;
constexpr int stages = 3;
constexpr int panel_bytes = 128;  // of k
constexpr int k_step = is_fp8 ? panel_bytes : panel_bytes / 2;

// A panel of 64 rows of A, or 64 columns of B.
struct alignas(1024) Panel {
  unsigned char bytes[64 * panel_bytes];
};

struct Stage {
  Panel a[tile_rows / 64];
  Panel b[tile_columns / 64];
};

struct Shared {
  Stage stage[stages];
  T product[tile_rows][tile_columns];
  copy_engine::Barrier filled[stages];
  copy_engine::Barrier emptied[stages];  // by the four groups of both blocks

  // Each row has its 16 bytes in another order, which puts a column of eight on different banks.
  __device__ T* product_at(int row, int column) { return &product[row][column ^ row % 8 * 8]; }
};
static_assert(sizeof(Shared) == shared_bytes);

extern __shared__ Shared in_block[];

// Goes round the stages.
struct Turn {
  int stage = 0;
  int phase = 0;

  __device__ void advance() {
    if (++stage < stages) return;
    stage = 0;
    phase ^= 1;
  }
};

// The product passes between the multiplying warps and the epilogue's at two named barriers.
enum Handover { product_is_free = 1, product_is_ready };
constexpr int handing_threads = 2 * group_threads + epilogue_warps * warp_size;

__device__ void announce(Handover what) {
  asm volatile("bar.arrive %0, %1;" ::"r"(int{what}), "n"(handing_threads) : "memory");
}

__device__ void wait_until(Handover what) {
  asm volatile("bar.sync %0, %1;" ::"r"(int{what}), "n"(handing_threads) : "memory");
}

__device__ int lane_in_warp() { return threadIdx.y % warp_size; }

// The shuffle tells the compiler that a whole warp has the same value.
__device__ int warp_in_block() { return __shfl_sync(~0U, threadIdx.y / warp_size, 0); }

struct Gemm {
  copy_engine::TensorMap a;
  copy_engine::TensorMap b;
  int m;
  int n;
  int k;
  int first_cluster;  // the one after that which takes the last tiles of the GEMM before
  const T* bias;
  const float* a_scale;
  const float* b_scale;
  const T* addend;

  // Calls visit(top, left) for this block's. L2 keeps a band of the smaller operand while the
  // larger one passes by, so neighbouring pairs go across that band.
  __device__ void for_each_tile(const auto& visit) const {
    constexpr int side = tile_columns;
    static_assert(side == 2 * tile_rows);
    constexpr int band_bytes = 16 << 20;
    const int kept = (min(m, n) + side - 1) / side;
    const int passing = (max(m, n) + side - 1) / side;
    const int band = min(kept, max(8, band_bytes / (side * panel_bytes / k_step) / k));
    const int clusters = gridDim.x / 2;
    const int first = (blockIdx.x / 2 + clusters - first_cluster) % clusters;
    for (int pair = first; pair < kept * passing; pair += clusters) {
      const int before = pair / (band * passing) * band;
      const int place = pair - before * passing;
      const int width = min(band, kept - before);
      const int across = (before + place % width) * side;
      const int along = place / width * side;
      visit((m <= n ? across : along) + blockIdx.x % 2 * tile_rows, m <= n ? along : across);
    }
  }
};

// One for each GEMM of a launch.
template <class Each>
struct Group {
  Each of[gemm_count];
};

__device__ void for_each_gemm(const auto& visit) {
#pragma unroll 1
  for (int index = 0; index < gemm_count; ++index) visit(index);
}

// Each block of a pair fetches half of B's panels for both.
__device__ void copy_panels(const Gemm& gemm, Turn& turn) {
  Shared& shared = *in_block;
  gemm.for_each_tile([&](int top, int left) {
    for (int k = 0; k < gemm.k; k += k_step, turn.advance()) {
      Stage& stage = shared.stage[turn.stage];
      copy_engine::Barrier& filled = shared.filled[turn.stage];
      shared.emptied[turn.stage].wait_for(turn.phase);
      filled.arrive_expecting(sizeof stage);
      for (int i = 0; i < 2; ++i) {
        const int row = top + 64 * i;
        const int panel = blockIdx.x % 2 * 2 + i;
        const int column = left + 64 * panel;
        copy_engine::start_copy(stage.a + i, gemm.a, transpose_a ? k : row, transpose_a ? row : k,
                                filled);
        copy_engine::start_copy_to_pair(stage.b + panel, gemm.b, transpose_b ? column : k,
                                        transpose_b ? k : column, filled);
      }
    }
  });
}

using Sums = float[group_rows * tile_columns / group_threads];

#define STEPCAST_4(n) "+f"(c[n]), "+f"(c[n + 1]), "+f"(c[n + 2]), "+f"(c[n + 3])
#define STEPCAST_16(n) STEPCAST_4(n), STEPCAST_4(n + 4), STEPCAST_4(n + 8), STEPCAST_4(n + 12)
#define STEPCAST_64(n) STEPCAST_16(n), STEPCAST_16(n + 16), STEPCAST_16(n + 32), STEPCAST_16(n + 48)
#define STEPCAST_MULTIPLY(types, transposes)                                                     \
  asm volatile(                                                                                  \
      "{ .reg .pred adds; setp.ne.b32 adds, %130, 0; wgmma.mma_async.sync.aligned.m64n256" types \
      " {"                                                                                       \
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "                   \
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "         \
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "         \
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, "         \
      "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "         \
      "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "         \
      "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, "                           \
      "%107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, "                       \
      "%118, %119, %120, %121, %122, %123, %124, %125, %126, %127"                               \
      "}, %128, %129, adds, 1, 1" transposes "; }"                                               \
      : STEPCAST_64(0), STEPCAST_64(64)                                                          \
      : "l"(a), "l"(b), "r"(int{adds}), "n"(int{transpose_a}), "n"(int{!transpose_b}))

// Over 32 bytes of k.
__device__ void start_product(Sums& c, warp_group::Descriptor a, warp_group::Descriptor b,
                              bool adds) {
  if constexpr (!is_fp8) {
    STEPCAST_MULTIPLY("k16.f32.bf16.bf16", ", %131, %132");
  } else if constexpr (a_is_e5m2) {
    STEPCAST_MULTIPLY("k32.f32.e5m2.e4m3", "");
  } else {
    STEPCAST_MULTIPLY("k32.f32.e4m3.e4m3", "");
  }
}

__device__ void start_step(Sums& sums, const Panel& a, const Panel* b, bool adds) {
  // 32 bytes along a row, or else 16 rows down.
  constexpr int along = 32 / 16;
  constexpr int down = 16 * panel_bytes / 16;
  warp_group::open_batch();
#pragma unroll
  for (int i = 0; i < panel_bytes / 32; ++i) {
    start_product(sums, warp_group::descriptor(&a) + i * (transpose_a ? down : along),
                  warp_group::descriptor(b, sizeof(Panel)) + i * (transpose_b ? along : down),
                  adds || i > 0);
  }
  warp_group::close_batch();
}

// A warp's 16 rows, in squares of 16.
__device__ void leave_product(Sums& sums, float scale) {
  const int row = warp_in_block() * 16 + lane_in_warp() % 16;
#pragma unroll
  for (int square = 0; square < tile_columns / 16; ++square) {
    unsigned pairs[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      float* two = sums + square * 8 + i * 2;
      warp_group::pin(two[0]);
      warp_group::pin(two[1]);
      asm("cvt.rn.bf16x2.f32 %0, %1, %2;"
          : "=r"(pairs[i])
          : "f"(two[1] * scale), "f"(two[0] * scale));
    }
    asm volatile(
        "stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
            shared_address(in_block->product_at(row, square * 16 + lane_in_warp() / 16 * 8))),
        "r"(pairs[0]), "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
        : "memory");
  }
}

__device__ void multiply_panels(const Gemm& gemm, int group, Turn& turn) {
  Shared& shared = *in_block;
  const float scale = is_fp8 ? *gemm.a_scale * *gemm.b_scale : 1;
  const auto give_back = [&](int stage) {
    if (threadIdx.y % group_threads < 2) shared.emptied[stage].arrive_in(lane_in_warp());
  };
  gemm.for_each_tile([&](int /*top*/, int /*left*/) {
    Sums sums;
    int before = 0;
    for (int k = 0; k < gemm.k; k += k_step, turn.advance()) {
      const Stage& stage = shared.stage[turn.stage];
      shared.filled[turn.stage].wait_for(turn.phase);
      start_step(sums, stage.a[group], stage.b, /*adds=*/k > 0);
      warp_group::wait<1>();
      if (k > 0) give_back(before);
      before = turn.stage;
    }
    warp_group::wait<0>();
    give_back(before);
    wait_until(product_is_free);
    leave_product(sums, scale);
    announce(product_is_ready);
  });
}

}  // namespace stepcast
