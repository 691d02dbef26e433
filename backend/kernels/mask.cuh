#pragma once

#include <algorithm>
#include <cstdint>

namespace stepcast {

// Which keys of its sample a query sees.
struct Mask {
  int sequence;
  int ahead;   // of the query
  int behind;  // with its own

  Mask(std::int64_t tokens, bool causal, std::int64_t window)
      : sequence(static_cast<int>(tokens)),
        ahead(causal ? 0 : sequence),
        behind(static_cast<int>(causal && window > 0 ? std::min(window, tokens) : tokens)) {}

  __device__ int first_key(int query) const { return max(query - behind + 1, 0); }
  __device__ int end_of_keys(int query) const { return min(query + ahead + 1, sequence); }
  __device__ int first_query(int key) const { return max(key - ahead, 0); }
  __device__ int end_of_queries(int key) const { return min(key + behind, sequence); }

  __device__ bool sees(int query, int key) const {
    return query < sequence && key >= first_key(query) && key < end_of_keys(query);
  }
  // The same, in a form that is quicker for one key and many queries.
  __device__ bool is_seen(int key, int query) const {
    return query >= first_query(key) && query < end_of_queries(key);
  }
  // Whether each of so many queries sees each of so many keys.
  __device__ bool sees_all(int query, int queries, int key, int keys) const {
    return sees(query, key + keys - 1) && sees(query + queries - 1, key);
  }
};

}  // namespace stepcast
