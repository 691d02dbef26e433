#pragma once

#include "report/advice_text.hpp"
#include "report/code_tree.hpp"
#include "report/table.hpp"
#include "sim/io/json.hpp"

namespace stepcast {

// A report as one HTML page that needs no other file. All that is added to it is shown as text.
class Page {
 public:
  // The first finding is the headline. `facts` has a label and a value in each row.
  Page(const std::string& title, const std::vector<std::string>& findings, const Table& facts);

  // What is added goes into the latest section.
  void begin_section(std::string_view title);

  void add_text(const std::vector<std::string>& paragraphs);
  void add_code(std::string_view label, std::string_view code);
  // Its first row is its heading. With lengths, each later row gets a bar.
  void add_table(const Table& table, const std::vector<double>& lengths = {});
  void add_explanation(const Explanation& explanation);
  void add_tree(const CodeNode& root);
  // One of those in charts.hpp; nothing, if it is null.
  void add_chart(Json chart);

  std::string html() const;

 private:
  void add(Json block) { content_["sections"].back()["blocks"].push_back(std::move(block)); }

  Json content_;
};

}  // namespace stepcast
