#pragma once

#include <optional>
#include <string>
#include <unordered_map>

namespace lesto::translate {

// Translations that people have made, to be reused where the source is the same.
class Memory {
 public:
  struct Match {
    std::string text;
    bool disputed = false;  // an earlier pair had another translation
  };

  // False, and nothing is added, if a side is empty. Both may have text/inline_codes.h's marks.
  bool add(std::string_view source, std::string_view target);
  // A key says more than a source does, such as a message's context and plural form.
  void add_keyed(std::string key, std::string_view target);

  // By its key, or else by the source. Spaces round that do not count, and come back round the
  // target.
  std::optional<Match> find(std::string_view source, std::string_view key = {}) const;

 private:
  std::unordered_map<std::string, Match> by_source_;
  std::unordered_map<std::string, Match> by_key_;
};

}  // namespace lesto::translate
