#pragma once

#include <vector>

namespace stepcast {

// A value with undo and redo.
template <class Value>
class History {
 public:
  explicit History(Value first) : values_{std::move(first)} {}

  const Value& now() const { return values_[place_]; }
  // What undo and redo would return to, or null.
  const Value* before() const { return place_ > 0 ? &values_[place_ - 1] : nullptr; }
  const Value* after() const {
    return place_ + 1 < values_.size() ? &values_[place_ + 1] : nullptr;
  }

  void push(Value value) {
    values_.resize(++place_);
    values_.push_back(std::move(value));
  }
  // Changes the present, and adds nothing to undo.
  void amend(Value value) { values_[place_] = std::move(value); }
  void undo() { place_ -= before() != nullptr ? 1 : 0; }
  void redo() { place_ += after() != nullptr ? 1 : 0; }

 private:
  std::vector<Value> values_;
  std::size_t place_ = 0;
};

}  // namespace stepcast
