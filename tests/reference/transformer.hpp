#pragma once

// The operations that only transformers have.

#include "tests/reference/reference.hpp"

namespace stepcast::reference {

Matrices evaluate_work(const Embedding& work, const Matrices& reads);
Matrices evaluate_work(const Attention& work, const Matrices& reads);
Matrices evaluate_work(const Rotary& work, const Matrices& reads);
Matrices evaluate_work(const Heads& work, const Matrices& reads);
Matrices evaluate_work(const MaskedSoftmax& work, const Matrices& reads);

}  // namespace stepcast::reference
