#include "gui/panels/panels.hpp"
namespace stepcast { void draw_advice(Study&, const Advisor&) {} }
