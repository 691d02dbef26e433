#include "gui/views/views.hpp"

namespace stepcast {
void draw_views(Study& /*study*/, ViewsState& /*state*/) {}
void draw_details(Study& /*study*/) {}
void draw_roofline(Study& /*study*/, ViewsState& /*state*/) {}
void draw_blocks(Study& /*study*/, ViewsState& /*state*/, std::optional<double> /*playhead*/) {}
}  // namespace stepcast
