#include "formats/readers.h"
#include "formats/segment_text.h"

namespace lesto::formats {
namespace {

// Passes a document to the reader that its root calls for.
class ByRoot final : public io::XmlHandler {
 public:
  explicit ByRoot(Reading& reading) : reading_(reading) {}

  void open(const io::XmlElement& element) override {
    if (!reader_) {
      if (element.name != "tmx" && element.name != "xliff") {
        reading_.refuse(element.line, fmt::format("its root is {}, so it is neither TMX nor XLIFF",
                                                  excerpt(element.name)));
      }
      format = element.name == "tmx" ? "TMX" : "XLIFF";
      reader_ = element.name == "tmx" ? tmx_reader(reading_) : xliff_reader(reading_);
    }
    reader_->open(element);
  }
  void close(std::string_view name) override { reader_->close(name); }
  void text(std::string_view piece) override { reader_->text(piece); }
  void unknown_entity(std::string_view name) override {
    if (reader_) reader_->unknown_entity(name);
  }

  std::string format;

 private:
  Reading& reading_;
  std::unique_ptr<UnitReader> reader_;
};

}  // namespace

std::string read_bilingual_xml(io::Stream stream, Reading& reading) {
  ByRoot handler(reading);
  io::read_xml(std::move(stream), reading.encoding, handler);
  return handler.format;
}

}  // namespace lesto::formats
