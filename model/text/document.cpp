#include "model/text/document.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stepcast {

void place_at(Node& node, const Location& at) {
  node.at = node.key_at = at;
  for (Node& child : node.children) place_at(child, at);
}

void Node::expect_keys(std::span<const std::string_view> known) const {
  if (kind != Kind::map && kind != Kind::empty) {
    fail(fmt::format("{} should hold keys and values, such as \"{}: ...\"",
                     key.empty() ? "the file" : key, known.front()));
  }
  for (const Node& child : children) {
    if (std::ranges::find(known, child.key) != known.end()) continue;
    throw InputError(child.key_at,
                     fmt::format("unknown key \"{}\"; {}", child.key, suggest(child.key, known)));
  }
}

void Node::expect_keys(std::initializer_list<std::string_view> known) const {
  expect_keys(std::span(known.begin(), known.size()));
}

const Node* Node::find(std::string_view child) const {
  if (kind != Kind::map) return nullptr;
  const auto found = std::ranges::find(children, child, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

const Node& Node::require(std::string_view child, std::string_view example) const {
  const Node* found = find(child);
  if (found == nullptr) fail(fmt::format("{0} is missing; add e.g. \"{0}: {1}\"", child, example));
  return *found;
}

const std::string& Node::scalar() const {
  if (kind == Kind::empty) fail(key + " has no value; give it one, or remove the line");
  if (kind != Kind::scalar) fail(key + " takes a single value, not a list or keys of its own");
  return text;
}

std::int64_t Node::count(std::int64_t least, std::int64_t most) const {
  const auto number = parse_number<std::int64_t>(normalized(scalar()));
  if (!number || *number < least || *number > most) {
    fail(fmt::format("{} is \"{}\"; write a whole number from {} to {}", key, text, least, most));
  }
  return *number;
}

double Node::positive_number() const {
  const double number = parse_number<double>(normalized(scalar())).value_or(0);
  if (!std::isfinite(number) || number <= 0) {
    fail(fmt::format("{} is \"{}\"; write a number above zero, with no unit", key, text));
  }
  return number;
}

bool Node::flag() const {
  const std::string word = normalized(scalar());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail(fmt::format("{} is \"{}\"; write true or false", key, text));
}

Setting parse_setting(std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0) {
    throw InputError({fmt::format("--set {}", assignment)},
                     "a setting needs a key and a value; write e.g. --set batch=64");
  }
  return {normalized(assignment.substr(0, equals)), std::string(assignment.substr(equals + 1))};
}

std::string as_flags(std::span<const Setting> settings) {
  std::string flags;
  for (const auto& [key, value] : settings)
    flags += fmt::format("{}--set {}={}", flags.empty() ? "" : " ", key, value);
  return flags;
}

void apply_setting(Node& document, const Setting& setting) {
  const Location at{as_flags({&setting, 1})};
  Node* node = &document;
  for (std::size_t start = 0; start <= setting.key.size();) {
    const std::size_t end = std::min(setting.key.find('.', start), setting.key.size());
    const std::string key = setting.key.substr(start, end - start);
    if (node->kind == Node::Kind::empty) node->kind = Node::Kind::map;
    if (node->kind != Node::Kind::map) {
      throw InputError(at, fmt::format("{} has no keys inside it; set it as a whole",
                                       node->key.empty() ? "the input" : node->key));
    }
    const auto found = std::ranges::find(node->children, key, &Node::key);
    node = found != node->children.end()
               ? &*found
               : &node->children.emplace_back(Node{.key = key, .key_at = at, .at = at});
    start = end + 1;
  }

  Node value = parse_document(setting.value, at.source);
  place_at(value, at);
  value.key = node->key;
  *node = std::move(value);
}

}  // namespace stepcast
