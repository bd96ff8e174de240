// lesto::Translator: checks what the command line's flags would, and takes texts of several lines.
#include "lesto/translator.h"
#include "translate/translator.h"

namespace lesto {

struct Translator::State {
  State(const std::filesystem::path& folder, const TranslatorOptions& options)
      : translator(folder, {options.device, options.threads, precision_named(options.precision)}) {}

  translate::Translator translator;
};

namespace {

translate::Options checked(const TranslateOptions& options) {
  translate::Options inner{.beam = options.beam,
                           .length_penalty = options.length_penalty,
                           .max_length = options.max_length,
                           .raw = options.raw};
  inner.batch_tokens = options.batch_tokens.value_or(inner.batch_tokens);
  check_range("beam", options.beam, 1, translate::kWidestBeam);
  check_range("length_penalty", options.length_penalty, -10, 10);
  check_range("max_length", options.max_length, 2, 1'000'000'000);
  check_range("batch_tokens", options.batch_tokens, 1, 1'000'000'000);
  return inner;
}

// Where a line came from, and what followed it.
struct Origin {
  std::size_t text;
  std::string_view line_break;
};

}  // namespace

Translator::Translator(const std::filesystem::path& folder, const TranslatorOptions& options)
    : state_(std::make_unique<State>(folder, options)) {}
Translator::~Translator() = default;
Translator::Translator(Translator&&) noexcept = default;
Translator& Translator::operator=(Translator&&) noexcept = default;

std::vector<std::string> Translator::translate(std::span<const std::string> lines,
                                               const TranslateOptions& options) {
  std::vector<std::string> single;
  std::vector<Origin> origins;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string_view rest = lines[i];
    do {
      const std::size_t end =
          options.raw ? rest.size() : std::min(rest.find_first_of("\r\n"), rest.size());
      const std::size_t next = std::min(rest.find_first_not_of("\r\n", end), rest.size());
      single.emplace_back(rest.substr(0, end));
      origins.push_back({i, rest.substr(end, next - end)});
      rest.remove_prefix(next);
    } while (!rest.empty());
  }

  const auto ranked = state_->translator.translate(single, checked(options));

  std::vector<std::string> translations(lines.size());
  for (std::size_t i = 0; i < single.size(); ++i) {
    const auto [text, line_break] = origins[i];
    translations[text].append(ranked[i].front().text).append(line_break);
    if (ranked[i].front().cut_short && !options.raw) {
      options.warn(fmt::format("line {}: the translation was cut at its length limit", text + 1));
    }
  }
  return translations;
}

std::vector<double> Translator::score(std::span<const std::string> sources,
                                      std::span<const std::string> targets) {
  return state_->translator.score(sources, targets);
}

}  // namespace lesto
