#include "gui/shell/notices.hpp"

#include <algorithm>

namespace stepcast {
namespace {

constexpr std::chrono::seconds time_to_read{10};

std::string message_of_current_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "This needs more memory than the host has.";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

void Notices::post(Notice notice) {
  if (notice.topic.empty()) notice.topic = notice.title;
  notice.posted = std::chrono::steady_clock::now();
  withdraw(notice.topic);
  notices_.push_back(std::move(notice));
}

void Notices::post_failure(std::string title, std::string topic) {
  post({.tone = Notice::Tone::error,
        .title = std::move(title),
        .text = message_of_current_exception(),
        .topic = std::move(topic)});
}

void Notices::withdraw(const std::string& topic) {
  const auto found = std::ranges::find(notices_, topic, &Notice::topic);
  if (found != notices_.end()) notices_.erase(found);
}

Polled Notices::poll() {
  const auto has_been_read = [now = std::chrono::steady_clock::now()](const Notice& notice) {
    return notice.tone == Notice::Tone::done && now - notice.posted > time_to_read;
  };
  return std::erase_if(notices_, has_been_read) > 0 ? Polled::changed : Polled::idle;
}

}  // namespace stepcast
