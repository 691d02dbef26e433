#pragma once

#include <optional>
#include <string>

#include "gui/state/task.hpp"

namespace stepcast {

// The answer to a question that keeps changing, as one does under a slider, worked out in the
// background. The last answer stays until the next has come.
template <class Question, class Result>
class Answer {
 public:
  using Work = Result (*)(const Question&, Progress&);
  explicit Answer(Work work) : work_(work) {}

  // Asking the same again costs nothing.
  void ask(const Question& question) {
    if (wanted_ == question) return;
    wanted_ = question;
    is_current_ = false;
    if (task_) task_->progress.cancel();
  }

  // Gives up an answer that has not come, without waiting for its work to notice.
  void withdraw() {
    if (is_current_) return;
    wanted_.reset();
    if (task_) task_->progress.cancel();
  }

  // Starts the work, or takes its result.
  Polled poll() {
    if (task_ && !task_->is_done()) return Polled::busy;
    if (task_) {
      take();
      if (is_current_) return Polled::changed;
    }
    if (is_current_ || !wanted_) return Polled::idle;
    task_ = std::make_unique<Task<Result>>([work = work_, question = *wanted_](Progress& progress) {
      return work(question, progress);
    });
    return Polled::busy;
  }

  const std::optional<Result>& result() const { return result_; }
  const std::string& error() const { return error_; }  // why there is no result
  bool is_current() const { return is_current_; }
  double progress() const { return task_ ? task_->progress.share() : 0; }

 private:
  void take() {
    const std::unique_ptr<Task<Result>> task = std::move(task_);
    if (task->progress.is_cancelled()) return;
    try {
      result_ = task->take();
      error_.clear();
    } catch (const std::exception& error) {
      result_.reset();
      error_ = error.what();
    }
    is_current_ = true;
  }

  Work work_;
  std::optional<Question> wanted_;
  std::unique_ptr<Task<Result>> task_;
  std::optional<Result> result_;
  std::string error_;
  bool is_current_ = false;
};

}  // namespace stepcast
