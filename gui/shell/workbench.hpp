#pragma once

#include <list>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "gui/shell/app_paths.hpp"
#include "gui/shell/background_job.hpp"
#include "gui/shell/file_dialog.hpp"
#include "gui/shell/notices.hpp"
#include "gui/shell/open_tab.hpp"
#include "model/non_copyable.hpp"

namespace stepcast {

struct HelpSheet {};

struct CommandSearch {
  std::string typed;
  int place = 0;  // among the matches
};

// What lies over the whole window, and has the keyboard.
using Sheet = std::variant<std::monostate, FileDialog, HelpSheet, CommandSearch>;

// All that a window has open and under way. It knows nothing of ImGui.
class Workbench : NonCopyable {
 public:
  explicit Workbench(AppPaths app_paths);
  ~Workbench();

  const AppPaths& app_paths() const { return app_paths_; }
  const std::vector<ExampleFile>& examples() const { return examples_; }
  const std::vector<LessonEntry>& lessons() const { return lessons_; }

  // In the background. The first is shown when it is ready, and a failure becomes a notice.
  void open(std::span<const Opening> openings);
  // The same, but a file that is open already, and has not changed since, is only shown.
  void open_files(const std::vector<std::string>& paths);
  // Reads its trace again, for another step or device, and keeps its choices.
  void reopen(const OpenTab& tab, const TraceOptions& options);
  // After the others. It is shown if it is the only one.
  void add(OpenTab tab);

  const std::vector<OpenTab>& tabs() const { return tabs_; }
  // Each is null if there is none.
  OpenTab* find(int id);
  OpenTab* current() { return find(current_); }
  Workspace* workspace();
  void show(int id) { current_ = id; }
  void show_neighbour(int offset);
  // A notice offers a changed one back.
  void close(int id);
  std::string title();

  // Closing its tab cancels it.
  void start(BackgroundJob::Purpose purpose, BackgroundJob::Work work);
  std::list<BackgroundJob>& background_jobs() { return background_jobs_; }
  // Until its work has ended, even if it has been cancelled.
  bool is_under_way(BackgroundJob::Kind kind) const;

  // Keeps all the work going, and looks for saved files. Call it before each frame, and a few times
  // a second when there are none.
  Polled poll();

  Notices notices;
  Sheet sheet;
  std::filesystem::path dialog_folder = ".";
  std::string picture_path;  // where a picture of the window is to go
  bool is_posing = false;    // the last frame was drawn for that picture

 private:
  void insert(OpenTab tab);
  void reload(OpenTab& tab);
  void end(BackgroundJob& job);
  Polled poll_background_jobs();
  Polled poll_current_tab();

  AppPaths app_paths_;
  std::vector<ExampleFile> examples_;
  std::vector<LessonEntry> lessons_;
  std::vector<OpenTab> tabs_;  // by id
  int current_ = 0;
  int last_id_ = 0;
  std::list<BackgroundJob> background_jobs_;
};

}  // namespace stepcast
