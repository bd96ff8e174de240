// An object on each line: flat, or with its texts under "translation" as Hugging Face has them. A
// list of two texts will do too.
#include <nlohmann/json.hpp>

#include "formats/columns.h"
#include "formats/readers.h"
#include "io/lines.h"
#include "text/unicode.h"

namespace lesto::formats {
namespace {

// Takes the scalars that could be texts as they stream past, so nothing else is ever built.
class JsonRecord final : public nlohmann::json_sax<nlohmann::json> {
 public:
  static constexpr int kDeepest = 256;
  static constexpr std::size_t kMostKeys = 4096;

  bool null() override { return add({}); }
  bool boolean(bool /*value*/) override { return add({}); }
  bool number_integer(std::int64_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) override { return add(std::to_string(value)); }
  bool number_float(double /*value*/, const std::string& written) override { return add(written); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return true; }

  bool key(std::string& name) override {
    key_ = std::move(name);
    return true;
  }
  bool start_object(std::size_t /*size*/) override {
    if (depth == 1 && key_ == "translation") {
      keys.clear();
      values.clear();
      level_ = 2;
    }
    return ++depth <= kDeepest;
  }
  bool end_object() override {
    if (depth-- == level_) level_ = -1;
    return true;
  }
  bool start_array(std::size_t /*size*/) override {
    is_list |= depth == 0;
    return ++depth <= kDeepest;
  }
  bool end_array() override { return --depth >= 0; }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

  std::vector<std::string> keys;
  std::vector<std::string> values;
  bool is_list = false;
  int depth = 0;

 private:
  bool add(std::string value) {
    if (depth != level_) return true;
    keys.push_back(key_);
    values.push_back(std::move(value));
    return keys.size() < kMostKeys && key_.size() < kMostKeys;
  }

  std::string key_;
  int level_ = 1;  // at which the texts are
};

// Finds a record's two texts. Most records have the same keys as the one before.
class KeyedColumns {
 public:
  explicit KeyedColumns(Reading& reading) : reading_(reading) {}

  // Null if it lacks one: an odd record must not stop the rest.
  const Columns* of(const JsonRecord& record, Index line, bool any_pair) {
    static constexpr Columns kInOrder;
    if (record.is_list) return record.values.size() == 2 ? &kInOrder : nullptr;
    if (record.keys == keys_) return found_ ? &columns_ : nullptr;
    keys_ = record.keys;
    found_ = false;
    try {
      columns_ = keyed_columns(keys_, reading_, line);
      found_ = true;
    } catch (const Error&) {
      const bool guessed = reading_.settings.languages.empty() && reading_.has_languages();
      if (guessed && keys_.size() > 2 && !any_pair) throw;  // there are more to choose from
      if (!first_complaint) first_complaint = std::current_exception();
    }
    return found_ ? &columns_ : nullptr;
  }

  std::exception_ptr first_complaint;

 private:
  Reading& reading_;
  std::vector<std::string> keys_;
  Columns columns_;
  bool found_ = false;
};

}  // namespace

std::string read_json_lines(io::Stream stream, Reading& reading) {
  io::LineReader lines(std::move(stream), {reading.encoding});
  KeyedColumns keyed(reading);
  bool any_pair = false;
  while (const auto line = lines.next()) {
    const std::string_view content = text::trim(*line);
    if (content.empty()) continue;
    if (!any_pair && (content == "[" || content == "{" || content.starts_with("[{"))) {
      reading.refuse(lines.lines(),
                     "this is one JSON document, not JSON Lines; write a record on each line, as "
                     "`jq -c '.[]'` does");
    }
    JsonRecord record;
    const bool parsed = nlohmann::json::sax_parse(content, &record);
    if (record.depth > JsonRecord::kDeepest) {
      reading.refuse(lines.lines(),
                     fmt::format("JSON is nested more than {} deep", JsonRecord::kDeepest));
    }
    if (!parsed) {
      reading.skip("not valid JSON", lines.lines(), content);
      continue;
    }
    const Columns* columns = keyed.of(record, lines.lines(), any_pair);
    if (columns == nullptr) {
      reading.skip("lacks one of the two texts", lines.lines(), content);
      continue;
    }
    any_pair = true;
    add_record(record.values, *columns, lines.lines(), reading);
  }
  if (!any_pair && keyed.first_complaint) std::rethrow_exception(keyed.first_complaint);
  return "JSON Lines";
}

}  // namespace lesto::formats
