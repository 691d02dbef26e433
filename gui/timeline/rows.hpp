#pragma once

#include <string>
#include <vector>

#include "gui/state/session.hpp"

namespace stepcast {

// A side alone is filled. Of two, the forecast is outlined: on its own row, or over the other's.
enum class RowLook { filled, outlined, over, under };

// The place on screen of a chart's track, or of its queue.
struct TimelineRow {
  Side side{};
  int track = no_id;
  RowLook look{};
  bool is_spill = false;
  float top{};
  float bottom{};

  bool is_queue() const { return track == no_id; }
  float middle() const { return (top + bottom) / 2; }
};

// The rows of one lane on both sides, or of both queues. Later ones are drawn over earlier ones.
struct RowGroup {
  std::string_view title;  // "CPU", "GPU" or "Queue"
  std::string name;        // the lane's, in full
  std::string short_name;  // which no other group of that title has
  std::vector<TimelineRow> rows;
  float top{};
  float bottom{};
};

struct RowRoom {
  float top{};
  float height{};
  float scale = 1;     // of the display
  float tallest{};     // row
  float for_arrows{};  // between the threads and the streams, if the rows can spare it
  float for_code{};    // likewise, whether they can or not
  bool is_overlaid = false;
};

// Threads, then streams, then the queue. They fill the room if they can, and run past it if there
// are too many.
std::vector<RowGroup> arrange_rows(const Session& session, const RowRoom& room);

// Such as "stream 7" for "GPU 0 stream 7", and "python3" for "thread 4021 (python3)".
std::string_view short_lane_name(std::string_view name);

}  // namespace stepcast
