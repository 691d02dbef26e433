#pragma once

// A traced job on another number of GPUs.

#include "model/workload/parallel.hpp"
#include "sim/ir/rewriter.hpp"

namespace stepcast {

// Makes a job of one GPU one rank of a data-parallel one. The program must have its gradients.
// Returns how much more memory that takes at most; below zero where it takes less.
Bytes distribute(Rewriter& rewriter, const Parallel& parallel, const DataGroups& groups);

// The collectives that all the ranks took part in get so many. Returns how many those are.
int resize_world(Rewriter& rewriter, int from, int to);

// A recorded job's all-reduces of gradients wait for each other until they hold so much. Returns
// how many fewer there are.
int merge_buckets(Rewriter& rewriter, Bytes bucket);

// Every kernel that computes takes so many times as long.
void slow_kernels(Program& program, double factor);

}  // namespace stepcast
