#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/workload/workload_file.hpp"

namespace stepcast {

// Between them, every layer and option of a transformer.
constexpr std::array small_transformer_layers{
    // As GPT-2.
    "[{embedding: 4}, {positions: 7}, {repeat: 2, layers: [{residual: [layernorm, {attention: "
    "{heads: 2}}]}, "
    "{residual: [{layernorm: {epsilon: 0.1}}, {linear: 6}, gelu_tanh, {linear: 4}]}]}, layernorm, "
    "{head: tied}]",
    // As Qwen3, with a window.
    "[{embedding: 4}, {repeat: 2, layers: [{residual: [rmsnorm, {attention: {heads: 4, kv_heads: "
    "2, head_size: 4, "
    "rotary: 10, window: 3, bias: qkv, qk_norm: true, epsilon: 0.1}}]}, "
    "{residual: [rmsnorm, {swiglu: 6}, {linear: {outputs: 4, bias: false}}]}]}, rmsnorm, {head: "
    "untied}]",
    // An encoder, with one recomputed part within another.
    "[{embedding: 4}, {recompute: [{attention: {heads: 2, kv_heads: 1, causal: false, bias: "
    "false}}, "
    "{recompute: [silu, {swiglu: {outputs: 4, bias: true}}]}, rmsnorm]}, {linear: 3}]"};

inline Workload small_transformer(std::string_view layers,
                                  const std::vector<Setting>& settings = {}) {
  return parse_workload("batch: 2\nsequence: 5\ninput: {vocabulary: 3}\nprecision: fp32\nlayers: " +
                            std::string(layers),
                        "small.yaml", settings);
}

}  // namespace stepcast
