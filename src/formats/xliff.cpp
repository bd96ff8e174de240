#include "formats/xliff.h"

#include "formats/segment_text.h"
#include "text/unicode.h"

namespace lesto::formats {
namespace {

class XliffReader final : public UnitReader {
 public:
  using UnitReader::UnitReader;

  void open(const io::XmlElement& element) override {
    if (segment_.active()) return open_inline(element);
    const std::string_view name = element.name;
    if (outline_.is_side(element)) {
      side_ = name == "source"   ? &unit_.source
              : name == "target" ? &unit_.target
                                 : &unit_.segmented;
      if (name == "target") note_state(element["state"]);
      if (name == "target" && !element["xml:lang"].empty() && !outline_.languages()[0].empty()) {
        unit_.sides = reading_.orient(outline_.languages()[0], std::string(element["xml:lang"]));
      }
      *side_ = {};
      return segment_.open(element);
    }
    outline_.open(element);
    const std::vector<std::string>& languages = outline_.languages();
    if ((name == "xliff" || name == "file") && !languages[0].empty())
      sides_ = reading_.orient(languages[0], languages[1]);
    if (!outline_.in_unit()) return;
    unit_ = {.line = element.line, .sides = sides_};
    unknown_entity_.clear();
    note_state(element["subState"]);
    if (element["restype"] == "x-gettext-domain-header") unit_.flaw = "a catalogue's header";
  }

  void close(std::string_view /*name*/) override {
    if (segment_.active()) return close_inline();
    if (outline_.in_unit()) finish_unit();
    outline_.close();
  }

 private:
  struct Side {
    std::string text, codes;
    // XLIFF 1.2 marks the sentences of a paragraph: each one's id, and where it lies in the text.
    std::vector<std::pair<std::string, Range>> marks;
  };
  struct Unit {
    Side source, segmented, target;
    Index line = 0;
    std::string_view flaw;
    std::optional<Sides> sides;
  };

  void note_state(std::string_view state) {
    if (state == "new" || state == "needs-translation" || state == "rejected")
      unit_.flaw = "marked as new, rejected or needing translation";
    if (reading_.is_memory() && state.find("needs-") != std::string_view::npos)
      unit_.flaw = "marked as needing translation or review";
  }

  void open_inline(const io::XmlElement& element) {
    constexpr std::size_t kMostMarks = 10'000;
    ++inline_depth_;
    if (element["mtype"] == "seg" && mark_depth_ == 0 && side_->marks.size() < kMostMarks) {
      side_->marks.push_back(
          {std::string(element["mid"].substr(0, 100)), {std::ssize(segment_.text()), 0}});
      mark_depth_ = inline_depth_;
    }
    segment_.open(element);
  }

  void close_inline() {
    if (segment_.close()) {
      side_->text = segment_.text();
      side_->codes = segment_.codes();
    } else if (inline_depth_-- == mark_depth_) {
      Range& range = side_->marks.back().second;
      range.count = std::ssize(segment_.text()) - range.first;
      mark_depth_ = 0;
    }
  }

  void add_pair(std::string source, std::string target, bool same_codes) {
    if (text::trim(target).empty()) return reading_.skip("not translated", unit_.line, source);
    if (unit_.sides && unit_.sides->source == 1) std::swap(source, target);
    emit(std::move(source), std::move(target), same_codes, unit_.line);
  }

  void finish_unit() {
    const auto& [source, segmented, target, line, flaw, sides] = unit_;
    if (!sides) return reading_.skip("in other languages", line, source.text);
    if (!outline_.translates())
      return reading_.skip("marked as not to be translated", line, source.text);
    if (!flaw.empty()) return reading_.skip(flaw, line, source.text);
    const auto id = [](const auto& mark) { return mark.first; };
    if (target.marks.empty() || !std::ranges::equal(segmented.marks, target.marks, {}, id, id)) {
      return add_pair(source.text, target.text, source.codes == target.codes);
    }
    for (std::size_t i = 0; i < target.marks.size(); ++i) {
      const Range from = segmented.marks[i].second;
      const Range to = target.marks[i].second;
      add_pair(segmented.text.substr(from.first, from.count),
               target.text.substr(to.first, to.count), segmented.codes == target.codes);
    }
  }

  XliffOutline outline_;
  std::optional<Sides> sides_ = Sides();
  Unit unit_;
  Side* side_ = nullptr;  // that is being read
  int inline_depth_ = 0;
  int mark_depth_ = 0;
};

}  // namespace

bool XliffOutline::is_side(const io::XmlElement& element) const {
  const std::string_view name = element.name;
  return in_unit() && (name == "source" || name == "target" || name == "seg-source");
}

void XliffOutline::open(const io::XmlElement& element) {
  if (element.name == "xliff")
    languages_ = {std::string(element["srcLang"]), std::string(element["trgLang"])};
  if (element.name == "file" && !element["source-language"].empty())
    languages_ = {std::string(element["source-language"]), std::string(element["target-language"])};
  const std::string_view wish = element["translate"], space = element["xml:space"];
  open_.push_back({element.name == "trans-unit" || element.name == "segment",
                   wish.empty() ? translates() : wish != "no",
                   space.empty() ? preserves_space() : space == "preserve"});
}

bool is_code(const io::XmlElement& element) {
  const std::array codes{"bpt", "ept", "ph", "it", "ut", "sub", "x", "bx", "ex", "sc", "ec"};
  return std::ranges::count(codes, element.name) > 0;
}

bool is_break(const io::XmlElement& element) {
  return std::ranges::any_of(
      std::array{element["ctype"], element["type"], element["subType"]}, [](std::string_view kind) {
        return kind == "lb" || kind == "tab" || kind.ends_with(":lb") || kind.ends_with("-tab");
      });
}

std::unique_ptr<UnitReader> xliff_reader(Reading& reading) {
  return std::make_unique<XliffReader>(reading);
}

}  // namespace lesto::formats
