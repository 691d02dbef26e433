// The one file that speaks to yaml-cpp.

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>

#include "model/text/document.hpp"
#include "model/text/printable.hpp"
#include "model/text/read_file.hpp"

namespace stepcast {
namespace {

// Aliases can make a few lines stand for an enormous, or endless, document.
constexpr int deepest_nesting = 64;
constexpr int most_values = 1'000'000;

std::string nested_too_deep() {
  return fmt::format("nested more than {} deep; flatten it", deepest_nesting);
}

Location locate(const std::string& source, const YAML::Mark& mark) {
  return {.source = source, .line = mark.line + 1, .column = mark.column + 1};
}

// At a comma outside any brackets, yaml-cpp starts one empty document after another, for ever.
class StallDetector : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (mark.pos == last_start_) throw YAML::ParserException(mark, "a stray comma or sign");
    last_start_ = mark.pos;
  }

  using Mark = const YAML::Mark&;
  using Text = const std::string&;
  using Anchor = YAML::anchor_t;
  using Style = YAML::EmitterStyle::value;
  void OnDocumentEnd() override {}
  void OnNull(Mark /*at*/, Anchor /*anchor*/) override {}
  void OnAlias(Mark /*at*/, Anchor /*anchor*/) override {}
  void OnScalar(Mark /*at*/, Text /*tag*/, Anchor /*anchor*/, Text /*value*/) override {}
  void OnSequenceStart(Mark /*at*/, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark /*at*/, Text /*tag*/, Anchor /*anchor*/, Style /*style*/) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

// Text copied from a web page has no-break spaces, and some lines end in a carriage return alone.
// yaml-cpp takes neither for what it looks like.
std::string plain_text(const std::string& text, const std::string& source) {
  if (text.find('\0') != std::string::npos) {
    throw InputError({source}, "this is not a text file; give a YAML file, saved as UTF-8");
  }
  constexpr std::string_view no_break_space = "\u00a0";
  std::string plain;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with(no_break_space)) {
      plain += ' ';
      rest.remove_prefix(no_break_space.size() - 1);
    } else if (!rest.starts_with("\r\n")) {
      plain += rest.front() == '\r' ? '\n' : rest.front();
    }
  }
  return plain;
}

bool starts_as_json(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\n{");
  return first != std::string_view::npos && text[first] == '"' && text.find('{') < first;
}

std::vector<YAML::Node> load_documents(const std::string& text, const std::string& source) {
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    StallDetector detector;
    while (parser.HandleNextDocument(detector)) {
    }
    return YAML::LoadAll(text);
  } catch (const YAML::DeepRecursion& error) {
    throw InputError(locate(source, error.mark), nested_too_deep());
  } catch (const YAML::Exception& error) {
    const auto [format, layout] = starts_as_json(text)
                                      ? std::pair{"JSON", "commas"}
                                      : std::pair{"YAML", "indentation (spaces, not tabs)"};
    throw InputError(locate(source, error.mark),
                     fmt::format("not valid {} ({}); check the {}, brackets and quotes", format,
                                 error.msg, layout));
  }
}

class Converter {
 public:
  explicit Converter(std::string source) : source_(std::move(source)) {}

  Node convert(const YAML::Node& yaml, std::string key, const Location& key_at, int depth) {
    // yaml-cpp places a missing value at whatever follows it.
    const Location at = yaml.IsNull() ? key_at : locate(source_, yaml.Mark());
    Node node{.key = std::move(key), .key_at = key_at, .at = at};
    if (depth > deepest_nesting) node.fail(nested_too_deep());
    if (++values_ > most_values) {
      node.fail(fmt::format("more than {} values, counting aliases; use repeat", most_values));
    }

    if (yaml.IsScalar()) {
      node.kind = Node::Kind::scalar;
      node.text = printable_lines(yaml.Scalar());
    } else if (yaml.IsSequence()) {
      node.kind = Node::Kind::list;
      for (const auto& item : yaml) node.children.push_back(convert(item, node.key, at, depth + 1));
    } else if (yaml.IsMap()) {
      node.kind = Node::Kind::map;
      convert_entries(yaml, node, depth);
    }
    return node;
  }

 private:
  void convert_entries(const YAML::Node& yaml, Node& map, int depth) {
    std::map<std::string, int> first_lines;
    for (const auto& entry : yaml) {
      const Location at = locate(source_, entry.first.Mark());
      if (!entry.first.IsScalar()) throw InputError(at, "a key must be a plain word");
      const std::string key = normalized(printable(entry.first.Scalar()));
      const auto [first, is_new] = first_lines.emplace(key, at.line);
      if (!is_new) {
        throw InputError(
            at, fmt::format("{} is already given on line {}; keep one", key, first->second));
      }
      map.children.push_back(convert(entry.second, key, at, depth + 1));
    }
  }

  std::string source_;
  int values_ = 0;
};

}  // namespace

Node parse_document(const std::string& text, const std::string& source) {
  std::vector<YAML::Node> documents =
      load_documents(plain_text(decoded(text, source), source), source);
  std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
  const Location start{.source = source, .line = 1, .column = 1};
  if (documents.empty()) return {.key_at = start, .at = start};
  if (documents.size() > 1) {
    throw InputError(locate(source, documents[1].Mark()),
                     "a second YAML document starts here; keep one to a file");
  }
  return Converter(source).convert(documents.front(), "", start, 0);
}

}  // namespace stepcast
