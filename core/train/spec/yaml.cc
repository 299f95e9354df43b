#include "tabserve/train/spec/yaml.h"

#include <map>
#include <set>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "yaml-cpp/eventhandler.h"
#include "yaml-cpp/exceptions.h"
#include "yaml-cpp/parser.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"

namespace tabserve {
namespace {

using spec::Node;

constexpr size_t kMaxDepth = 32;

// Builds nodes from the parser's events. yaml-cpp's own tree would keep repeated keys and share
// aliases, hiding both from the limits. The only way to stop the parser is to throw.
class NodeBuilder : public YAML::EventHandler {
 public:
  Node TakeRoot() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(started_, true))
      Fail(mark, "a spec is one YAML document, and here is another");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Open(mark, anchor, Node::EMPTY).set_text("null");
    Close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Open(mark, anchor, tag == "?" ? Node::PLAIN : Node::QUOTED).set_text(value);
    Spend(mark, value.size());
    Close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) Fail(mark, "an alias cannot stand inside its own anchor");
    Spend(mark, found->second.bytes);
    CheckDepth(mark, open_.size() + found->second.depth);
    Attach(found->second.node, found->second.depth);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    Open(mark, anchor, Node::LIST);
  }
  void OnSequenceEnd() override { Close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    Open(mark, anchor, Node::MAP);
  }
  void OnMapEnd() override { Close(); }

 private:
  struct Unfinished {
    Node node;
    YAML::Mark mark;
    YAML::anchor_t anchor;
    size_t bytes_before;
    size_t depth = 1;
    std::set<std::string> keys;
    bool awaits_value = false;
  };
  struct Anchored {
    Node node;
    size_t bytes;
    size_t depth;
  };

  [[noreturn]] static void Fail(const YAML::Mark& mark, const std::string& message) {
    throw YAML::ParserException(mark, message);
  }
  static void CheckDepth(const YAML::Mark& mark, size_t depth) {
    if (depth > kMaxDepth)
      Fail(mark, absl::StrCat("it nests past the limit of ", kMaxDepth, " levels"));
  }
  void Spend(const YAML::Mark& mark, size_t bytes) {
    bytes_ += bytes;
    if (bytes_ > kMaxSpecBytes)
      Fail(mark, "with its aliases expanded it passes the limit of 1 MiB");
  }

  Node& Open(const YAML::Mark& mark, YAML::anchor_t anchor, Node::Shape shape) {
    CheckDepth(mark, open_.size() + 1);
    Node& node = open_.emplace_back(Unfinished{{}, mark, anchor, bytes_}).node;
    Spend(mark, 1);
    node.set_shape(shape);
    node.set_line(mark.line + 1);
    return node;
  }

  void Close() {
    Unfinished done = std::move(open_.back());
    open_.pop_back();
    if (done.anchor != YAML::NullAnchor) {
      Spend(done.mark, bytes_ - done.bytes_before);
      anchors_[done.anchor] = {done.node, (bytes_ - done.bytes_before) / 2, done.depth};
    }
    Attach(std::move(done.node), done.depth);
  }

  void Attach(Node node, size_t depth) {
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Unfinished& parent = open_.back();
    parent.depth = std::max(parent.depth, depth + 1);
    if (parent.node.shape() == Node::LIST) {
      *parent.node.add_items() = std::move(node);
    } else if (std::exchange(parent.awaits_value, !parent.awaits_value)) {
      *parent.node.mutable_entries()->rbegin()->mutable_value() = std::move(node);
    } else {
      AddKey(parent, node);
    }
  }

  static void AddKey(Unfinished& map, const Node& key) {
    YAML::Mark mark;
    mark.line = key.line() - 1;
    if (!key.has_text()) Fail(mark, "a key must be a name, and this one is a list or a map");
    if (!map.keys.insert(key.text()).second) {
      Fail(mark, absl::StrCat("the key ", Quote(key.text()), " is repeated. Keep one of them"));
    }
    Node::Entry& entry = *map.node.add_entries();
    entry.set_key(key.text());
    entry.set_line(key.line());
  }

  Node root_;
  std::vector<Unfinished> open_;
  std::map<YAML::anchor_t, Anchored> anchors_;
  size_t bytes_ = 0;
  bool started_ = false;
};

absl::Status CheckLines(absl::string_view text) {
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (!IsUtf8(line) || line.find('\0') != absl::string_view::npos) {
      return ErrorOnLine(number, "this is not UTF-8 text. Save the file as UTF-8.");
    }
    if (line.find(":\u00a0") != absl::string_view::npos || absl::StartsWith(line, "\u00a0")) {
      return ErrorOnLine(number,
                         "it has a no-break space, as pasted text often does. Use a plain one.");
    }
    const size_t indent = line.find_first_not_of(" \t");
    if (indent != absl::string_view::npos && line[indent] != '#' && line.find('\t') < indent) {
      return ErrorOnLine(number, "it is indented with a tab, which YAML forbids. Use spaces.");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Node> ParseYaml(absl::string_view text) {
  const std::string lines = absl::StrReplaceAll(text, {{"\r\n", "\n"}, {"\r", "\n"}});
  RETURN_IF_ERROR(CheckLines(lines));
  std::istringstream stream(lines);
  NodeBuilder builder;
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    return ErrorOnLine(error.mark.line + 1,
                       absl::StrCat("cannot read the YAML: ", Printable(error.msg, 200), "."));
  }
  return builder.TakeRoot();
}

std::string NodeText(const Node& node) {
  std::vector<std::string> parts;
  for (const Node& item : node.items()) parts.push_back(NodeText(item));
  for (const Node::Entry& entry : node.entries()) {
    parts.push_back(absl::StrCat(entry.key(), ": ", NodeText(entry.value())));
  }
  if (node.shape() == Node::LIST) return absl::StrCat("[", absl::StrJoin(parts, ", "), "]");
  if (node.shape() == Node::MAP) return absl::StrCat("{", absl::StrJoin(parts, ", "), "}");
  return node.shape() == Node::EMPTY ? "null" : node.text();
}

Node PlainNode(absl::string_view text) {
  Node node;
  node.set_shape(Node::PLAIN);
  node.set_text(std::string(text));
  return node;
}

absl::Status ErrorOnLine(int line, absl::string_view message) {
  return line > 0 ? InputError("line ", line, ": ", message) : InputError(message);
}

}  // namespace tabserve
