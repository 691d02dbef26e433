#pragma once

#include <algorithm>

#include "model/units.hpp"

namespace stepcast {

// How much of a picture has happened, from zero to one. It takes some seconds to cross, however
// short the step.
class Playhead {
 public:
  double share() const { return share_; }
  bool is_playing() const { return is_playing_; }
  bool is_at_end() const { return share_ >= 1; }

  // From the end, it starts again.
  void play_or_pause() {
    if (is_at_end()) share_ = 0;
    is_playing_ = !is_playing_;
  }

  void move_to(double share) {
    share_ = std::clamp(share, 0.0, 1.0);
    is_playing_ = false;
  }

  // The frame that ends a window's sleep is long, and counts as a short one.
  void advance(Seconds frame) {
    if (!is_playing_) return;
    share_ = std::min(share_ + std::min(frame, milliseconds(100)) / Seconds{8}, 1.0);
    is_playing_ = !is_at_end();
  }

 private:
  double share_ = 1;
  bool is_playing_ = false;
};

}  // namespace stepcast
