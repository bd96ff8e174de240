#pragma once

#include <memory>
#include <string>
#include <vector>

namespace lesto::text {

// Cuts a line into the words that BLEU counts, by one of sacreBLEU's schemes.
class WordSplitter {
 public:
  // "13a", "intl", "zh" or "char".
  explicit WordSplitter(std::string_view scheme);
  ~WordSplitter();
  WordSplitter(const WordSplitter&) = delete;
  WordSplitter& operator=(const WordSplitter&) = delete;

  std::vector<std::u32string> split(std::string_view line);

 private:
  struct Rule;
  std::vector<Rule> rules_;
};

}  // namespace lesto::text
