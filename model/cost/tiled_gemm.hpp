#pragma once

#include <span>

#include "model/cost/cost.hpp"
#include "model/ops/gemm.hpp"

namespace stepcast {

constexpr Bytes widest_load{16};

// A GEMM or a convolution, as a tiled kernel sees it: `batch` times C[m,n] = A[m,k] B[k,n].
struct TiledGemm {
  struct Operand {
    Bytes size;                 // all of it, as stored
    std::int64_t row_length{};  // in bytes: its alignment decides how it can be loaded
    bool along_k = true;        // whether k runs along its rows
  };

  DType dtype{};
  double batch = 1;
  double m{};
  double n{};
  double k{};
  Operand a;
  Operand b;
  Operand c;
  Bytes addend;                     // that C starts from
  double epilogue_instructions{};   // for each element of C
  double copies_of_b = 1;           // that it takes in turn, when run again and again
  bool may_split = true;            // k, between blocks
  bool gathers = false;             // its tiles load windows of an image, not plain rows
  bool has_narrow_sums = false;     // as Gemm describes them
  bool has_epilogue_warps = false;  // as stepcast's own kernel has, with its one tile
};

TiledGemm::Operand operand_of(double rows, std::int64_t columns, Bytes element, bool along_k);
TiledGemm tiled_gemm_of(const Gemm& work, DType dtype);

// From Hopper on, neighbouring blocks form a cluster, and one load from L2 serves several of them.
struct BlockCluster {
  double along = 1;  // tiles, on either side of C
  double across = 1;
  Share sms{1};  // that whole clusters can fill
};

// A kind of kernel that the library has for a GEMM.
struct Family {
  FlopRate rate;  // of the whole GPU
  bool on_tensor_cores = true;
  Seconds startup;
  Seconds split_startup;
  std::span<const int> tile_sides;
  int smallest_tile{};
  int largest_tile{};  // elements: a block keeps its tile's sums in registers
  double k_step{};
  double shared_passes{};
  double load_sharing = 1;
  Bytes load_width = widest_load;  // of one thread, for every operand alike
  Share miss_contention;           // between the loads that hit L2 and those that miss it
  BlockCluster cluster;
  double store_slowdown = 1;
  Share hidden_stores;  // that run beside the next tile's first steps
  Share lone_block;     // what a step takes more where no second block hides its waits
};

std::vector<Family> families_for(const TiledGemm& gemm, const Gpu& gpu);

// The widest load that every row's start allows, up to the `widest` asked for.
Bytes alignment_of(const TiledGemm::Operand& operand, Bytes widest);

// Whether all three operands allow the widest load.
bool is_aligned(const TiledGemm& gemm);

// The library picks a fast schedule, so this costs the plausible ones and takes the least.
Cost gemm_cost(const TiledGemm& gemm, const Gpu& gpu, const Conditions& conditions);

}  // namespace stepcast
