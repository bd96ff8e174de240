#include "documents/references.h"

#include "formats/corpus.h"
#include "io/text_reader.h"
#include "text/unicode.h"

namespace lesto::documents {
namespace {

using Purpose = formats::Reading::Purpose;

// `add` says whether it has taken a pair.
void read_pairs(const Corpus& corpus, formats::Reading::Settings settings, Purpose purpose,
                const std::function<bool(const Pair&)>& add,
                decltype(formats::Reading::take_keyed) add_keyed = {}) {
  const std::string_view name = purpose == Purpose::memory ? "memory" : "glossary";
  settings.purpose = purpose;
  Index kept = 0;
  formats::Reading reading(settings, [&](const Pair& pair, const std::string& file, Index line) {
    if (add(pair)) return void(++kept);
    reading.left_out.add("has a side that is empty or too long", file, line, pair);
  });
  reading.take_keyed = std::move(add_keyed);
  try {
    formats::read_corpus(corpus, reading);
  } catch (const Error& error) {  // that flag is the input's
    throw Error(text::replace_all(error.what(), io::kNameTheEncoding, "save it as UTF-8"));
  }
  reading.left_out.report(kept, name, settings.note);
  if (!settings.languages.empty() || !reading.has_languages()) return;
  settings.note(
      fmt::format("Warning: the model names no languages, so the {} is read from {}; if that is "
                  "backwards, give --langs",
                  name, fmt::join(reading.languages(), " to ")));
}

}  // namespace

void read_references(const Corpus& glossary, const Corpus& memory,
                     const formats::Reading::Settings& settings, translate::Options& options) {
  if (options.raw && (formats::is_given(glossary) || formats::is_given(memory)))
    fail("raw gives each line to the model as it is, so it takes no glossary or memory");
  if (formats::is_given(glossary)) {
    const auto terms = std::make_shared<translate::Glossary>();
    read_pairs(glossary, settings, Purpose::glossary,
               [&](const Pair& pair) { return terms->add(pair.source, pair.target); });
    options.glossary = terms;
  }
  if (formats::is_given(memory)) {
    const auto known = std::make_shared<translate::Memory>();
    read_pairs(
        memory, settings, Purpose::memory,
        [&](const Pair& pair) { return known->add(pair.source, pair.target); },
        std::bind_front(&translate::Memory::add_keyed, known));
    options.memory = known;
  }
}

}  // namespace lesto::documents
