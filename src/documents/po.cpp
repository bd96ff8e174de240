// Fills in the empty translations of a gettext catalogue, and marks their entries as fuzzy.
#include "formats/po.h"

#include <charconv>

#include "documents/accelerator.h"
#include "documents/fillers.h"
#include "documents/message_format.h"
#include "documents/plural_forms.h"
#include "formats/plural_rule.h"
#include "text/unicode.h"

namespace lesto::documents {
namespace {

using formats::as_po_string;
using formats::PoEntry;

// How many plural forms a header gives, and what each stands for.
class Plurals {
 public:
  explicit Plurals(std::string_view header) {
    constexpr Index kMostForms = 20;
    const std::string field = formats::header_field(header, "Plural-Forms");
    const std::string rule = formats::plural_rule_in(header);
    const std::string_view count = text::trim(std::string_view(field).substr(field.find('=') + 1));
    const auto singular = formats::plural_form(rule, 1);
    std::from_chars(count.data(), count.data() + count.size(), count_);
    if (!singular || count_ < 0 || count_ > kMostForms) count_ = 0;
    singular_ = static_cast<Index>(singular.value_or(0));
    for (int n = 2; n < 200 && singular; ++n)
      only_one_ &= formats::plural_form(rule, n) != singular;
  }

  Index count() const { return count_; }  // 0 if it does not say

  // Where the form for 1 serves 21 too, it must show the number.
  const std::string& source_of(const PoEntry& entry, Index form) const {
    if (!entry.plural_id) return entry.id;
    const MessageFormat any("c-format, python-brace-format, lisp-format, sh-format");
    const bool suits = only_one_ || (count_ > 1 && any.demands(entry.id).size() ==
                                                       any.demands(*entry.plural_id).size());
    return form == singular_ && suits ? entry.id : *entry.plural_id;
  }

 private:
  Index count_ = 0;
  Index singular_ = 0;
  bool only_one_ = true;
};

class PoFile {
 public:
  explicit PoFile(Document& document) : document_(document), lines_(document.lines()) {
    const auto refuse = [&](std::string_view cause, Index line, std::string_view example) {
      document.refuse(line, fmt::format("{}: {}", cause, formats::excerpt(example)));
    };
    formats::PoParser parser(document.name(), {[&](const PoEntry& entry) { add(entry); }, refuse});
    for (Index number = 1; const std::string_view line : lines_) parser.add_line(line, number++);
    parser.finish();
    if (header_) fields_ = header_->translations[0];
  }

  void fill() {
    document_.report().kept += finished_;
    if (open_.empty()) return;
    complete_header();
    const Plurals plurals(fields_);
    std::vector<Unit> units;
    std::vector<Accelerator> accelerators;
    for_each_gap(plurals, [&](const PoEntry& entry, Index form) {
      const std::string& source = plurals.source_of(entry, form);
      Unit& unit = units.emplace_back(Unit{source, entry.line, entry.key_of(form)});
      const bool known = document_.recall(source, unit.key).has_value();
      if (!known && MessageFormat(entry.flags).doubles_apostrophes(source))
        unit.text = text::replace_all(source, "''", "'");
      accelerators.push_back(known ? Accelerator() : Accelerator(unit.text));
    });
    std::vector<std::string> translations = document_.translate(units);
    std::size_t next = 0;
    for_each_gap(plurals, [&](PoEntry& entry, Index form) {
      std::string& gap = entry.translations[form];
      gap = accelerators[next].put_into(std::move(translations[next]));
      if (MessageFormat(entry.flags).doubles_apostrophes(plurals.source_of(entry, form)) &&
          !was_catalogued(entry, form))
        gap = text::replace_all(text::replace_all(gap, "''", "'"), "'", "''");
      ++next;
    });
    for (const auto& [entry, old] : open_) write(entry, old, plurals);
    write_header();
  }

  void declare_utf8() {
    set_field("Content-Type", "text/plain; charset=UTF-8");
    write_header();
  }

 private:
  struct Open {
    PoEntry entry;
    std::vector<std::string> old;  // its translations
  };

  void add(const PoEntry& entry) {
    if (entry.translations.empty()) document_.refuse(entry.line, "this msgid has no msgstr");
    if (entry.plural_id.has_value() != entry.numbered ||
        (!entry.numbered && entry.translations.size() > 1)) {
      document_.refuse(
          entry.translation_lines.back().first,
          "a message has one msgstr, or else msgid_plural and msgstr[0], msgstr[1] and so on");
    }
    if (entry.is_header()) {
      if (!header_) header_ = entry;
    } else if (std::ranges::count(entry.translations, "") == 0 || entry.id.empty() ||
               entry.id == "translator-credits") {
      ++finished_;
    } else {
      open_.push_back({entry, entry.translations});
    }
  }

  // Calls visit(entry, form) for each translation that is empty. An entry that has
  // none at all gets as many as the header says.
  template <class Visit>
  void for_each_gap(const Plurals& plurals, const Visit& visit) {
    for (auto& [entry, old] : open_) {
      if (entry.plural_id && plurals.count() > 0 && std::ranges::count(old, "") == std::ssize(old))
        entry.translations.resize(plurals.count());
      for (Index form = 0; form < std::ssize(entry.translations); ++form) {
        if (entry.translations[form].empty()) visit(entry, form);
      }
    }
  }

  // Such a translation is in its entry's syntax already.
  bool was_catalogued(const PoEntry& entry, Index form) const {
    return document_.recall({}, entry.key_of(form)).has_value();
  }

  // A person may have spelt out the number in a plural form, or added it to the singular.
  bool suits_program(const PoEntry& entry, Index form, const Plurals& plurals) const {
    const MessageFormat format(entry.flags);
    const std::vector<std::string> demands = format.demands(entry.translations[form]);
    return demands == format.demands(plurals.source_of(entry, form)) ||
           (entry.plural_id && was_catalogued(entry, form) &&
            std::ranges::includes(format.demands(*entry.plural_id), demands));
  }

  void set_field(std::string_view name, std::string_view value) {
    if (!fields_.empty() && !fields_.ends_with('\n')) fields_ += '\n';
    const std::size_t start =
        std::min(("\n" + fields_).find(fmt::format("\n{}:", name)), fields_.size());
    const std::size_t end = std::min(fields_.find('\n', start), fields_.size() - 1) + 1;
    fields_.replace(start, end - start, fmt::format("{}: {}\n", name, value));
  }

  // Only the blanks that a template leaves, and that the translations depend on.
  void complete_header() {
    const std::string named = formats::header_field(fields_, "Language");
    const std::string language =
        document_.settle_languages(formats::header_field(fields_, "X-Source-Language"), named);
    if (fields_.find("charset=CHARSET") != std::string::npos)
      set_field("Content-Type", "text/plain; charset=UTF-8");
    if (named.empty() && !language.empty() &&
        ("\n" + fields_).find("\nLanguage:") != std::string::npos)
      set_field("Language", text::replace_all(language, "-", "_"));
    const bool needed = std::ranges::any_of(open_, [](const Open& o) { return o.entry.numbered; });
    const bool blank = fields_.find("nplurals=INTEGER") != std::string::npos;  // msgfmt refuses it
    if (!header_ || !(needed || blank) || Plurals(fields_).count() > 0) return;
    if (const std::string forms = usual_plural_forms(language); !forms.empty())
      return set_field("Plural-Forms", forms);
    if (blank) set_field("Plural-Forms", usual_plural_forms("en"));
    document_.warn(header_->line,
                   "there is no Plural-Forms, so English's are assumed; msginit sets them");
  }

  void write_header() {
    if (header_ && fields_ != header_->translations[0])
      document_.replace(text_of(header_->translation_lines[0]), keyed("msgstr", fields_));
  }

  std::string_view text_of(Range lines) const {
    const std::string_view last = lines_[lines.end() - 2];
    return {lines_[lines.first - 1].data(), last.data() + last.size()};
  }

  // A string for each line, as gettext writes them.
  std::string keyed(std::string_view keyword, std::string_view text) const {
    if (text.find('\n') >= text.size() - 1)
      return fmt::format("{} {}", keyword, as_po_string(text));
    std::string result = fmt::format("{} \"\"", keyword);
    for (std::string_view line; !text.empty(); text.remove_prefix(line.size())) {
      line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      result.append(line_end_).append(as_po_string(line));
    }
    return result;
  }

  void write(const PoEntry& entry, const std::vector<std::string>& old, const Plurals& plurals) {
    std::vector<std::string> forms;
    for (Index form = 0; const std::string& translation : entry.translations) {
      const bool is_new = form >= std::ssize(old) || old[form].empty();
      if (is_new && !suits_program(entry, form, plurals)) {
        ++document_.report().kept;
        return document_.warn(entry.line,
                              "its translation changed a placeholder, so it was left out");
      }
      forms.push_back(
          is_new ? keyed(entry.numbered ? fmt::format("msgstr[{}]", form) : "msgstr", translation)
                 : std::string(text_of(entry.translation_lines[form])));
      ++form;
    }
    ++document_.report().translated;
    const Index first = entry.translation_lines.front().first;
    document_.replace(text_of({first, entry.translation_lines.back().end() - first}),
                      fmt::format("{}", fmt::join(forms, line_end_)));
    if (entry.flags_line == 0)
      return document_.replace(lines_[entry.flags_before - 1].substr(0, 0), "#, fuzzy" + line_end_);
    const std::string_view flags = text::trim(lines_[entry.flags_line - 1]);
    if (flags.find("fuzzy") == std::string_view::npos)
      document_.replace(flags.substr(0, 2), flags.size() > 2 ? "#, fuzzy," : "#, fuzzy");
  }

  Document& document_;
  std::vector<std::string_view> lines_;
  std::string line_end_{document_.line_end()};
  std::optional<PoEntry> header_;
  std::string fields_;  // the header's, as they are to be
  std::vector<Open> open_;
  Index finished_ = 0;
};

}  // namespace

void fill_po(Document& document) { PoFile(document).fill(); }

void declare_utf8_in_po(Document& document) { PoFile(document).declare_utf8(); }

}  // namespace lesto::documents
