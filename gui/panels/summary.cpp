#include "gui/panels/panels.hpp"
namespace stepcast { void draw_summary(Study&) {} }
