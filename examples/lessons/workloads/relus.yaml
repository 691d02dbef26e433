# A chain of ReLUs, launched as a graph so that the GPU never waits for the CPU.
experiment: {kind: tiny_kernels, count: 4, size: 67108864}
kernels: {graph: true}
