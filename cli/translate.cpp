#include "commands.h"
#include "documents/files.h"
#include "documents/references.h"
#include "flags.h"
#include "io/lines.h"
#include "model_name.h"
#include "output.h"
#include "text/language_tags.h"

namespace lesto::cli {
namespace {

struct TranslateFlags {
  std::string model;
  std::string input = "-";
  std::string output_path = "-";
  std::string encoding;
  std::vector<std::filesystem::path> glossary;
  std::vector<std::filesystem::path> memory;
  translate::Options options;
  DeviceOptions device;
  OutputFlags output;
};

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

void run_lines(io::LineReader& reader, const documents::Job& job, const TranslateFlags& flags) {
  std::optional<Output> output;  // opened late, so that an early failure leaves the file alone
  documents::translate_lines(reader, job, [&](const auto& window) {
    std::string text;
    for (const auto& ranked : window) text += format_line(ranked, flags.output.json);
    if (!output) output.emplace(flags.output_path);
    output->write(text);
  });
}

void run_document(const documents::Job& job, const TranslateFlags& flags) {
  const std::string& path = flags.output_path;
  const FileReport report =
      documents::translate_file(flags.input, path == "-" ? "/dev/stdout" : path, job);
  if (flags.output.json) {
    Output().write_json(
        {{"translated", report.translated}, {"kept", report.kept}, {"warnings", report.warnings}});
  } else if (!flags.output.quiet) {
    tell(fmt::format("Translated {}, and left {} as they were\n", report.translated, report.kept));
  }
}

void check_document_flags(const TranslateFlags& flags) {
  if (flags.options.raw || flags.options.nbest > 1)
    throw CLI::ValidationError("--raw and --nbest are for lines of text, and -i is a document");
  if (flags.output.json && flags.output_path == "-")
    throw CLI::ValidationError("--json takes standard output; give the document a file with -o");
}

void run(const TranslateFlags& flags) {
  const auto check_nbest = [&](Index beam) {
    if (flags.options.nbest <= beam) return;
    throw CLI::ValidationError(fmt::format("--nbest {} is more than the beam, {}; raise --beam",
                                           flags.options.nbest, beam));
  };
  check_nbest(flags.options.beam.value_or(translate::kWidestBeam));
  std::optional<io::LineReader> reader;
  if (documents::is_document(flags.input)) {
    check_document_flags(flags);
  } else {
    refuse_same_file(flags);
    reader.emplace(flags.input, flags.encoding);
  }
  fetch_model(flags.model);
  DeviceOptions device = flags.device;
  std::error_code not_a_file;
  device.long_job = std::filesystem::file_size(flags.input, not_a_file) > 1 << 20 && !not_a_file;
  translate::Translator translator(flags.model, device);
  check_nbest(flags.options.beam.value_or(translator.generation().beam));
  const auto warn = [&](const std::string& warning) {
    if (!flags.output.quiet) tell(fmt::format("lesto: {}\n", warning));
  };
  if (const auto warning = text::contradiction(flags.options.languages, translator.languages()))
    warn(*warning);

  documents::Job job{translator, flags.options, flags.encoding, warn};
  const CorpusFlags references{.languages = flags.options.languages};
  documents::read_references({.data = flags.glossary}, {.data = flags.memory},
                             references.settings(flags.output, translator.languages()),
                             job.options);
  reader ? run_lines(*reader, job, flags) : run_document(job, flags);
}

}  // namespace

void add_translate(CLI::App& app) {
  const auto flags = std::make_shared<TranslateFlags>();
  translate::Options& options = flags->options;
  CLI::App& command =
      *app.add_subcommand("translate", "Translate lines of text, or a PO, XLIFF or SRT file");
  add_model_argument(command, flags->model);
  command.add_option("-i", flags->input, "Default: standard input")->type_name("FILE");
  command.add_option("-o", flags->output_path, "Default: standard output")->type_name("FILE");
  add_encoding_flag(command, flags->encoding);
  add_search_flags(command, options);
  command.add_option("--nbest", options.nbest, "Translations to give for each line (1)")
      ->transform(whole_number(1, translate::kWidestBeam));
  command.add_option("--glossary", flags->glossary, "Terms that the translation must have")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->excludes("--raw");
  command
      .add_option("--memory", flags->memory, "Translations to reuse where the source is the same")
      ->type_name("FILE")
      ->allow_extra_args(false)
      ->excludes("--raw");
  add_device_flags(command, flags->device);
  add_output_flags(command, flags->output);
  command.footer(
      "Examples:\n  lesto translate it-en -i letter.it -o letter.en\n"
      "  lesto translate it-en -i en.po -o en.po --glossary terms.csv --memory old.tmx");
  command.callback([flags] { run(*flags); });
}

}  // namespace lesto::cli
