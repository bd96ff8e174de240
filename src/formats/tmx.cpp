// <tu><tuv xml:lang="en"><seg>...</seg></tuv> ... </tu>, with any number of languages in any order.
#include "formats/segment_text.h"

namespace lesto::formats {
namespace {

class TmxReader final : public UnitReader {
 public:
  using UnitReader::UnitReader;

  void open(const io::XmlElement& element) override {
    if (segment_.active() || element.name == "seg") return segment_.open(element);
    if (element.name == "header") source_language_ = element["srclang"];
    if (element.name == "tuv")
      language_ = element["xml:lang"].empty() ? element["lang"] : element["xml:lang"];
    if (element.name != "tu") return;
    line_ = element.line;
    bytes_ = 0;
    languages_.clear();
    texts_.clear();
    codes_.clear();
    unknown_entity_.clear();
  }

  void close(std::string_view name) override {
    if (!segment_.active()) {
      if (name == "tu") finish_unit();
    } else if (segment_.close()) {
      constexpr std::size_t kLargestUnit = 32 << 20;
      languages_.push_back(language_);
      texts_.push_back(segment_.text());
      codes_.push_back(segment_.codes());
      bytes_ += language_.size() + texts_.back().size() + codes_.back().size() + 4096;
      if (bytes_ > kLargestUnit)
        reading_.refuse(line_, fmt::format("a unit is larger than {} MiB", kLargestUnit >> 20));
    }
  }

 private:
  void finish_unit() {
    if (const std::optional<Sides> sides = reading_.pick(languages_, source_language_)) {
      emit(std::move(texts_[sides->source]), std::move(texts_[sides->target]),
           codes_[sides->source] == codes_[sides->target], line_);
    } else {
      reading_.skip("lacks one of the two languages", line_, texts_.empty() ? "" : texts_[0]);
    }
    languages_.clear();
    texts_.clear();
    codes_.clear();
  }

  std::string source_language_;
  std::string language_;
  std::vector<std::string> languages_;
  std::vector<std::string> texts_;
  std::vector<std::string> codes_;
  std::size_t bytes_ = 0;
  Index line_ = 0;
};

}  // namespace

std::unique_ptr<UnitReader> tmx_reader(Reading& reading) {
  return std::make_unique<TmxReader>(reading);
}

}  // namespace lesto::formats
