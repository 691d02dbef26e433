#pragma once

// The panels of a desk, beside the timeline and the views. Each draws into the current window.

#include "gui/panels/desk.hpp"

namespace stepcast {

void draw_what_if(Desk& desk);
void draw_summary(Study& study);
void draw_step_parts(const Study& study);
void draw_advice(Study& study, const Advisor& advisor);

// The what-if panel's sections. They write what the user asks for into `wanted`.
void adjust_gpu(const Stock& stock, Choices& wanted);
void adjust_host(const Stock& stock, Choices& wanted);
void adjust_job(const Study& study, const Stock& stock, Choices& wanted);
void adjust_kernel_speed(std::string& pattern, Choices& wanted);

}  // namespace stepcast
