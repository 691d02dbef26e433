#include "gui/platform/window.hpp"

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_internal.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "gui/look/theme.hpp"
#include "model/error.hpp"
#include "model/non_copyable.hpp"

namespace stepcast {
namespace {

constexpr double seconds_between_polls = 0.25;
constexpr double shortest_frame = 0.014;  // in seconds, for a driver that waits for no display
constexpr float longest_frame = 0.1F;
constexpr ImVec2 smallest_window{960, 540};  // in which the panels still work

// Ending GLFW closes its windows too.
struct Glfw : NonCopyable {
  Glfw() {
    // Left to itself GLFW tries Wayland anyway, whose library then prints an error of its own.
    if (std::getenv("WAYLAND_DISPLAY") == nullptr) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
    if (glfwInit() == GLFW_TRUE) return;
    throw UnavailableError(
        "there is no display to open a window on; \"stepcast gui --screenshot FILE.png\" needs "
        "none");
  }
  ~Glfw() { glfwTerminate(); }
};

// Passes a window's mouse and keys to ImGui.
struct InputFeed : NonCopyable {
  explicit InputFeed(GLFWwindow* window) {
    ImGui_ImplGlfw_InitForOpenGL(window, /*install_callbacks=*/true);
  }
  ~InputFeed() { ImGui_ImplGlfw_Shutdown(); }
};

// What a window may take of the screen, less its frame.
ImVec2 room_on_screen() {
  constexpr float frame = 40;
  int width = 0;
  int height = 0;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor())
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
  if (width <= 0 || height <= 0) return {FLT_MAX, FLT_MAX};
  return {static_cast<float>(width), static_cast<float>(height) - frame};
}

void keep_on_screen(GLFWwindow* window) {
  int width = 0;
  int height = 0;
  glfwGetWindowSize(window, &width, &height);
  const ImVec2 room = room_on_screen();
  glfwSetWindowSize(window, static_cast<int>(std::min(static_cast<float>(width), room.x)),
                    static_cast<int>(std::min(static_cast<float>(height), room.y)));
}

GLFWwindow* open_window() {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  GLFWwindow* window = glfwCreateWindow(1280, 720, "stepcast", nullptr, nullptr);
  if (window == nullptr) fail_for_want_of_a_driver();
  keep_on_screen(window);
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);
  return window;
}

// On Wayland the framebuffer is finer than the window's units, and ImGui follows that by itself.
// On X11 the two are the same, and the scaling is ours to do.
float display_scale_of(GLFWwindow* window) {
  float content_scale = 1;
  if (glfwGetPlatform() != GLFW_PLATFORM_WAYLAND) {
    glfwGetWindowContentScale(window, &content_scale, nullptr);
  }
  static const ImVec2 room = room_on_screen();
  return scale_that_fits(content_scale, room);
}

// What has happened to a window, other than the input that ImGui takes.
struct WindowNews {
  bool needs_redrawing = false;
  std::vector<std::string> dropped;
};

WindowNews& news_of(GLFWwindow* window) {
  return *static_cast<WindowNews*>(glfwGetWindowUserPointer(window));
}

void listen(GLFWwindow* window, WindowNews& news) {
  glfwSetWindowUserPointer(window, &news);
  const auto redraw = [](GLFWwindow* same, auto...) { news_of(same).needs_redrawing = true; };
  glfwSetWindowRefreshCallback(window, redraw);
  glfwSetFramebufferSizeCallback(window, redraw);
  glfwSetWindowContentScaleCallback(window, redraw);
  glfwSetDropCallback(window, [](GLFWwindow* same, int count, const char** paths) {
    WindowNews& its = news_of(same);
    its.dropped.insert(its.dropped.end(), paths, paths + count);
    its.needs_redrawing = true;
  });
}

// A held key zooms or pans on, though it sends no events. Ctrl or Shift alone does nothing.
bool is_any_key_held() {
  for (int number = ImGuiKey_NamedKey_BEGIN; number < ImGuiKey_GamepadStart; ++number) {
    const auto key = static_cast<ImGuiKey>(number);
    if (ImGui::IsKeyDown(key) && !ImGui::IsLRModKey(key)) return true;
  }
  return false;
}

// Tells whether the mouse or the keys need a frame.
class InputWatch {
 public:
  bool has_input(double now) {
    // A held key types its letter again and again, which is news only to a text field.
    ImVector<ImGuiInputEvent>& queue = ImGui::GetCurrentContext()->InputEventsQueue;
    const auto is_news = [](const ImGuiInputEvent& event) {
      return event.Type != ImGuiInputEventType_Text || ImGui::GetIO().WantTextInput;
    };
    if (std::ranges::any_of(queue, is_news)) last_news_ = now;
    if (!is_any_key_held()) return !queue.empty();
    if (now - last_news_ < longest_hold) return true;
    queue.clear();
    return false;
  }

 private:
  static constexpr double longest_hold = 10;  // in seconds, after which a key is taken to be stuck
  double last_news_ = 0;
};

void follow_display_scale(GLFWwindow* window) {
  const float scale = display_scale_of(window);
  if (scale == px(1) && ImGui::GetFrameCount() > 0) return;
  set_display_scale(scale);
  glfwSetWindowSizeLimits(window, static_cast<int>(px(smallest_window.x)),
                          static_cast<int>(px(smallest_window.y)), GLFW_DONT_CARE, GLFW_DONT_CARE);
}

// Time asleep must not move a playhead or a zoom, but it does part two clicks.
void skip_time_asleep() {
  ImGuiContext& context = *ImGui::GetCurrentContext();
  const float asleep = std::max(context.IO.DeltaTime - longest_frame, 0.0F);
  context.IO.DeltaTime = std::min(context.IO.DeltaTime, longest_frame);
  context.Time += asleep;
}

// ImGui spreads one key's press and release over two frames, but not a quick Ctrl+O's press of O
// and release of Ctrl. So the events from such a release on are taken out, to wait for a frame.
std::vector<ImGuiInputEvent> take_early_releases(ImVector<ImGuiInputEvent>& queue) {
  const auto is_press = [](const ImGuiInputEvent& event) {
    return event.Type == ImGuiInputEventType_Key && event.Key.Down;
  };
  const auto is_modifier_release = [](const ImGuiInputEvent& event) {
    return event.Type == ImGuiInputEventType_Key && !event.Key.Down &&
           (event.Key.Key & ImGuiMod_Mask_) != 0;
  };
  auto* first =
      std::find_if(std::ranges::find_if(queue, is_press), queue.end(), is_modifier_release);
  std::vector<ImGuiInputEvent> taken(first, queue.end());
  queue.shrink(queue.size() - static_cast<int>(taken.size()));
  return taken;
}

void draw_frame(GLFWwindow* window, const WindowContent& content) {
  follow_display_scale(window);
  ImGui_ImplGlfw_NewFrame();
  skip_time_asleep();
  ImVector<ImGuiInputEvent>& queue = ImGui::GetCurrentContext()->InputEventsQueue;
  const std::vector<ImGuiInputEvent> waiting = take_early_releases(queue);
  Renderer::render(content.draw);
  for (const ImGuiInputEvent& event : waiting) queue.push_back(event);

  content.after_frame([&] {
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(window, &width, &height);
    return png_of_framebuffer(width, height);
  });
  glfwSwapBuffers(window);
  if (const std::string title = content.title(); title != glfwGetWindowTitle(window))
    glfwSetWindowTitle(window, title.c_str());
}

}  // namespace

float scale_that_fits(float wanted, ImVec2 room) {
  const float most = std::min(room.x / smallest_window.x, room.y / smallest_window.y);
  return std::max(std::min(wanted, std::floor(8 * most) / 8), 1.0F);
}

void run_window(const std::filesystem::path& font_folder, const WindowContent& content) {
  WindowNews news;
  const Glfw glfw;
  GLFWwindow* window = open_window();
  listen(window, news);
  const Theme theme(font_folder);
  const InputFeed input_feed(window);
  const Renderer renderer;
  ImGui::GetIO().ConfigInputTextCursorBlink = false;  // that would need frames

  int frames_owed = frames_to_settle;
  InputWatch input;
  while (glfwWindowShouldClose(window) == GLFW_FALSE) {
    const double start = glfwGetTime();
    if (!news.dropped.empty()) content.take_files(std::exchange(news.dropped, {}));
    const bool has_input = input.has_input(start);
    const bool has_news = std::exchange(news.needs_redrawing, false);
    if (content.poll() != Polled::idle || has_news || has_input) frames_owed = frames_to_settle;

    double pause = seconds_between_polls;
    if (frames_owed > 0 && glfwGetWindowAttrib(window, GLFW_ICONIFIED) == GLFW_FALSE) {
      draw_frame(window, content);
      --frames_owed;
      pause = start + shortest_frame - glfwGetTime();
    }
    pause > 0 ? glfwWaitEventsTimeout(pause) : glfwPollEvents();
  }
}

}  // namespace stepcast
