// libFuzzer targets for the parsers that Lesto writes itself; scripts/fuzz runs them. Any input may
// be refused with an Error, and none may do anything else.
#include <cstdlib>
#include <functional>
#include <map>

#include "io/lines.h"
#include "io/safetensors.h"
#include "model/config.h"
#include "support/temporary_folder.h"
#include "text/metrics.h"
#include "text/unicode.h"

namespace lesto::test {
namespace {

const TemporaryFolder& folder() {
  static const TemporaryFolder kept;
  return kept;
}

void fuzz_lines(std::string_view bytes) {
  const std::array encodings{"", "windows-1252", "UTF-16LE", "Shift_JIS"};
  const auto path = folder().write("lines", bytes);
  for (const std::string& line : io::read_lines(path, encodings[bytes.size() % encodings.size()])) {
    const bool valid = text::to_utf8(text::to_code_points(line)) == line;
    if (!valid || line.find('\n') != std::string::npos) std::abort();
  }
}

void fuzz_safetensors(std::string_view bytes) {
  const io::SafetensorsReader file(folder().write("model.safetensors", bytes));
  for (const auto& [name, entry] : file.tensors()) file.read(name);
}

void fuzz_config(std::string_view bytes) {
  folder().write("config.json", bytes);
  folder().write("generation_config.json", bytes);
  model::read_config(folder().path);
}

void fuzz_metrics(std::string_view bytes) {
  const text::Lines hypotheses{text::on_one_line(bytes.substr(0, bytes.size() / 2))};
  const std::vector<text::Lines> references{{text::on_one_line(bytes)}};
  const std::array schemes{"13a", "intl", "zh", "char"};
  const double bleu = text::bleu(hypotheses, references, schemes[bytes.size() % 4]).score;
  for (const double score : {bleu, text::chrf(hypotheses, references)}) {
    if (!(score >= 0 && score < 100.001)) std::abort();
  }
}

}  // namespace
}  // namespace lesto::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace lesto::test;
  static const auto target = std::map<std::string, void (*)(std::string_view)>{
      {"lines", fuzz_lines},
      {"safetensors", fuzz_safetensors},
      {"config", fuzz_config},
      {"metrics", fuzz_metrics}}.at(std::getenv("LESTO_PARSER"));
  try {
    target({data, size});
  } catch (const lesto::Error&) {
    return 0;
  }
  return 0;
}
