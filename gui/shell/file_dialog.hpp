#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace stepcast {

struct FileRequest {
  std::string title;
  std::string suggested_name;  // of a file to save; empty for one to open
  std::function<void(const std::string& path)> take;

  bool is_for_saving() const { return !suggested_name.empty(); }
};

// The choosing of a file, by its folders or by a typed path.
class FileDialog {
 public:
  struct Entry {
    std::string name;
    bool is_folder = false;
  };

  FileDialog(FileRequest request, const std::filesystem::path& folder);

  const FileRequest& request() const { return request_; }
  const std::filesystem::path& folder() const { return folder_; }
  const std::vector<Entry>& entries() const { return entries_; }  // folders first
  const std::string& problem() const { return problem_; }
  // Rises whenever the text field should start afresh, with the keyboard.
  int generation() const { return generation_; }

  // A folder opens. A file's name is typed, or else submitted if it was typed already.
  void pick(Entry entry);
  // Acts on what is typed. It takes a second call to replace a file.
  void submit();

  // The file that waits for that second call, if any does.
  const std::filesystem::path& to_replace() const { return to_replace_; }
  void keep_file();
  // Empty until a file has been chosen.
  const std::filesystem::path& chosen() const { return chosen_; }

  std::string typed;

 private:
  std::filesystem::path typed_path() const;
  void enter(const std::filesystem::path& folder);
  void submit_for_saving(std::filesystem::path path);

  FileRequest request_;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::string problem_;
  int generation_ = 1;
  std::filesystem::path to_replace_;
  std::filesystem::path chosen_;
};

}  // namespace stepcast
