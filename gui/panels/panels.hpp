#pragma once

// The panels of a workspace, beside the timeline and the views. Each draws into the current window.

#include "gui/panels/workspace.hpp"

namespace stepcast {

void draw_what_if(Workspace& workspace);
void draw_summary(Session& session);
// Sets `wanted` if the user chooses another step or device. Draws nothing if there is no choice.
void draw_step_strip(const Source& source, std::optional<TraceOptions>& wanted);
void draw_step_parts(const Session& session);
void draw_advice(Session& session, const Advisor& advisor);

// The what-if panel's sections. They write what the user asks for into `wanted`.
void adjust_gpu(const Defaults& defaults, Choices& wanted);
void adjust_host(const Defaults& defaults, Choices& wanted);
void adjust_job(const Session& session, const Defaults& defaults, Choices& wanted);
void adjust_cluster(const Session& session, const Defaults& defaults, Choices& wanted);
void adjust_recomputation(Changes& changes);  // of a trace
void adjust_keys(const Session& session, std::string& sought, Choices& wanted);
void adjust_kernel_speed(std::string& pattern, Choices& wanted);

}  // namespace stepcast
