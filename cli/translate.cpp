#include "commands.h"
#include "flags.h"
#include "io/lines.h"
#include "model_name.h"
#include "output.h"
#include "text/language_tags.h"
#include "text/unicode.h"
#include "translate/translator.h"

namespace lesto::cli {
namespace {

struct TranslateFlags {
  std::string model;
  std::string input = "-";
  std::string output_path = "-";
  std::string encoding;
  translate::Options options;
  DeviceOptions device;
  OutputFlags output;
};

// Enough lines to batch well, but never a wait for more once there is one to answer.
std::vector<std::string> next_window(io::LineReader& reader, bool raw) {
  constexpr std::size_t kWindowBytes = 256 << 10;
  std::vector<std::string> lines;
  for (std::size_t bytes = 0; bytes < kWindowBytes && (lines.empty() || reader.ready());) {
    std::optional<std::string> line = reader.next();
    if (!line) break;
    bytes += line->size() + sizeof(std::string);
    lines.push_back(raw ? std::move(*line) : text::on_one_line(*line));
  }
  return lines;
}

std::string format_line(const std::vector<translate::Translation>& ranked, bool json) {
  std::string lines;
  Json list;
  for (const translate::Translation& translation : ranked) {
    lines += translation.text + '\n';
    if (!json) continue;
    list.push_back({{"text", translation.text},
                    {"score", translation.score},
                    {"warnings", translation.doubts}});
  }
  return json ? training::to_line({{"translations", list}}) : lines;
}

void refuse_same_file(const TranslateFlags& flags) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path input = flags.input == "-" ? "/dev/stdin" : flags.input;
  if (fs::is_regular_file(input, ignored) && fs::equivalent(input, flags.output_path, ignored)) {
    throw CLI::ValidationError("-o names the input, which would be lost; give another file");
  }
}

void run(const TranslateFlags& flags) {
  const auto check_nbest = [&](Index beam) {
    if (flags.options.nbest <= beam) return;
    throw CLI::ValidationError(fmt::format("--nbest {} is more than the beam, {}; raise --beam",
                                           flags.options.nbest, beam));
  };
  check_nbest(flags.options.beam.value_or(translate::kWidestBeam));
  refuse_same_file(flags);
  io::LineReader reader(flags.input, flags.encoding);
  fetch_model(flags.model);
  DeviceOptions device = flags.device;
  std::error_code not_a_file;
  device.long_job = std::filesystem::file_size(flags.input, not_a_file) > 1 << 20 && !not_a_file;
  translate::Translator translator(flags.model, device);
  check_nbest(flags.options.beam.value_or(translator.generation().beam));
  if (const auto warning = text::contradiction(flags.options.languages, translator.languages());
      warning && !flags.output.quiet) {
    tell(fmt::format("lesto: {}\n", *warning));
  }

  std::optional<Output> output;  // opened late, so that an early failure leaves the file alone
  for (Index number = 1;;) {
    const std::vector<std::string> lines = next_window(reader, flags.options.raw);
    std::string text;
    for (const auto& ranked : translator.translate(lines, flags.options, number)) {
      for (const std::string& doubt : ranked.front().doubts) {
        if (!flags.output.quiet) tell(fmt::format("lesto: line {}: {}\n", number, doubt));
      }
      text += format_line(ranked, flags.output.json);
      ++number;
    }
    if (!output) output.emplace(flags.output_path);
    if (lines.empty()) return;
    output->write(text);
  }
}

}  // namespace

void add_translate(CLI::App& app) {
  const auto flags = std::make_shared<TranslateFlags>();
  translate::Options& options = flags->options;
  CLI::App& command = *app.add_subcommand("translate", "Translate text, one line for each line");
  add_model_argument(command, flags->model);
  command.add_option("-i", flags->input, "Default: standard input")->type_name("FILE");
  command.add_option("-o", flags->output_path, "Default: standard output")->type_name("FILE");
  add_encoding_flag(command, flags->encoding);
  add_search_flags(command, options);
  command.add_option("--nbest", options.nbest, "Translations to give for each line (1)")
      ->transform(whole_number(1, translate::kWidestBeam));
  add_device_flags(command, flags->device);
  add_output_flags(command, flags->output);
  command.footer("Example:\n  lesto translate it-en -i letter.it -o letter.en");
  command.callback([flags] { run(*flags); });
}

}  // namespace lesto::cli
