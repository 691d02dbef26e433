#include "gui/timeline/timeline.hpp"

namespace stepcast {
void draw_timeline(Study& /*study*/, TimelineState& /*state*/) {}
}  // namespace stepcast
