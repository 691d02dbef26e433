#include "gui/shell/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/io/paths.hpp"

namespace stepcast {
namespace {

std::string reload_topic(int tab) { return fmt::format("reload {}", tab); }

}  // namespace

Workbench::Workbench(AppPaths app_paths)
    : app_paths_(std::move(app_paths)),
      examples_(list_examples(app_paths_.examples)),
      lessons_(list_lessons(app_paths_.lessons())) {}

// All at once, so that a measurement does not run on while a load is waited for.
Workbench::~Workbench() { std::ranges::for_each(background_jobs_, &BackgroundJob::cancel); }

void Workbench::open(std::span<const Opening> openings) {
  const int first = last_id_ + 1;
  for (const Opening& opening : openings) {
    const int id = ++last_id_;
    const std::string name = file_name_of(opening.inquiry.input);
    start({BackgroundJob::Kind::open, id, "Opening " + name, name + " cannot be opened"},
          [this, opening, id, first](BackgroundJob&, Progress& progress) {
            const auto tab = std::make_shared<OpenTab>(load_tab(opening, reporting_to(progress)));
            tab->id = id;
            return [this, tab, id, first] {
              insert(std::move(*tab));
              if (id == first) show(id);
            };
          });
  }
}

void Workbench::open_files(const std::vector<std::string>& paths) {
  std::vector<Opening> openings;
  for (const std::string& path : paths) {
    const auto same = std::ranges::find_if(tabs_, [&](const OpenTab& tab) {
      return is_same_file(tab.asked.input, path) && !tab.has_changed_on_disk();
    });
    same != tabs_.end() ? show(same->id) : openings.push_back({.inquiry = {path}});
  }
  open(openings);
}

void Workbench::reopen(const OpenTab& tab, const TraceOptions& options) {
  const std::string name = tab.name();
  const Opening opening{{tab.expanded.input, tab.workspace->session.choices(), options}};
  for (BackgroundJob& job : background_jobs_) {
    if (job.purpose().tab == tab.id && job.purpose().kind == BackgroundJob::Kind::open)
      job.cancel();
  }
  start({BackgroundJob::Kind::open, tab.id, "Reading " + name,
         "That part of " + name + " cannot be forecast"},
        [this, id = tab.id, opening](BackgroundJob&, Progress& progress) {
          const auto fresh = std::make_shared<OpenTab>(load_tab(opening, reporting_to(progress)));
          return [this, id, fresh] { find(id)->replace_with(std::move(*fresh)); };
        });
}

void Workbench::add(OpenTab tab) {
  tab.id = ++last_id_;
  insert(std::move(tab));
}

void Workbench::insert(OpenTab tab) {
  if (tabs_.empty()) current_ = tab.id;
  const auto place = std::ranges::upper_bound(tabs_, tab.id, {}, &OpenTab::id);
  tabs_.insert(place, std::move(tab));
}

OpenTab* Workbench::find(int id) { return find_in(tabs_, id, &OpenTab::id); }

Workspace* Workbench::workspace() {
  const OpenTab* tab = current();
  return tab != nullptr ? tab->workspace.get() : nullptr;
}

void Workbench::show_neighbour(int offset) {
  if (tabs_.empty()) return;
  const auto count = std::ssize(tabs_);
  show(tabs_[(current() - tabs_.data() + count + offset) % count].id);
}

void Workbench::close(int id) {
  if (id == current_) show_neighbour(id == tabs_.back().id ? -1 : 1);
  const auto closed = std::make_shared<OpenTab>(std::move(*find(id)));
  std::erase_if(tabs_, [&](const OpenTab& tab) { return tab.id == id; });
  if (closed->workspace && closed->workspace->session.choices() != closed->expanded.choices) {
    notices.post({.tone = Notice::Tone::advice,
                  .title = "Closed " + closed->name() + ", which had changes",
                  .offer = "Open it again",
                  .accept = [this, closed, id] {
                    insert(std::move(*closed));
                    show(id);
                  }});
  }
  for (BackgroundJob& job : background_jobs_) {
    if (job.purpose().tab == id) job.cancel();
  }
  notices.withdraw(reload_topic(id));
}

std::string Workbench::title() {
  const OpenTab* tab = current();
  return tab != nullptr ? tab->name() + " - stepcast" : "stepcast";
}

void Workbench::start(BackgroundJob::Purpose purpose, BackgroundJob::Work work) {
  notices.withdraw(purpose.failure);
  background_jobs_.emplace_back(std::move(purpose), std::move(work));
}

bool Workbench::is_under_way(BackgroundJob::Kind kind) const {
  return std::ranges::any_of(background_jobs_,
                             [&](const BackgroundJob& job) { return job.purpose().kind == kind; });
}

Polled Workbench::poll() {
  for (OpenTab& tab : tabs_) {
    tab.follow_classroom();
    // One at a time, so that an earlier save never lands after a later one.
    if (tab.follows_its_file() && !is_under_way(BackgroundJob::Kind::reload) &&
        tab.has_changed_on_disk())
      reload(tab);
  }
  return std::max({poll_background_jobs(), poll_current_tab(), notices.poll()});
}

void Workbench::reload(OpenTab& tab) {
  std::ranges::for_each(tab.watches, &FileWatch::catch_up);
  const std::string name = file_name_of(tab.asked.input);
  start({BackgroundJob::Kind::reload, tab.id, "",
         name + " has an error, so its last good version stays"},
        [this, id = tab.id, opening = Opening{tab.asked}](BackgroundJob&, Progress& progress) {
          const auto fresh = std::make_shared<OpenTab>(load_tab(opening, reporting_to(progress)));
          return [this, id, fresh] {
            find(id)->refresh(std::move(*fresh));
            notices.withdraw(reload_topic(id));
          };
        });
}

void Workbench::end(BackgroundJob& job) {
  if (job.is_cancelled()) return;
  const auto& [kind, tab, title, failure] = job.purpose();
  const std::string topic = kind == BackgroundJob::Kind::reload ? reload_topic(tab) : "";
  notices.attempt(failure, [&] { job.end(); }, topic);
}

Polled Workbench::poll_background_jobs() {
  Polled polled = Polled::idle;
  for (auto job = background_jobs_.begin(); job != background_jobs_.end();) {
    if (job->is_done()) {
      end(*job);
      job = background_jobs_.erase(job);
      polled = std::max(polled, Polled::changed);
    } else {
      polled = std::max(polled, (job++)->poll());
    }
  }
  return polled;
}

Polled Workbench::poll_current_tab() {
  const OpenTab* tab = current();
  Polled polled = Polled::idle;
  const auto poll = [&] {
    polled = tab->workspace ? tab->workspace->poll() : tab->classroom->poll();
  };
  if (tab != nullptr) notices.attempt("Work on " + tab->name() + " failed", poll);
  return polled;
}

}  // namespace stepcast
