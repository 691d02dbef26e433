#include "gui/panels/panels.hpp"
namespace stepcast { void draw_what_if(Desk&) {} }
