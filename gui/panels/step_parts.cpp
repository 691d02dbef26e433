#include "gui/panels/panels.hpp"
namespace stepcast { void draw_step_parts(const Study&) {} }
