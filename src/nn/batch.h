#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/index.h"

namespace lesto::nn {

using Tokens = std::span<const std::int32_t>;

// Sentences end to end, with no padding. Each closes with its end token.
struct Sentences {
  std::vector<std::int32_t> ids;
  std::vector<std::int32_t> starts{0};  // sentence s is ids[starts[s]] up to ids[starts[s + 1]]

  Index size() const { return std::ssize(starts) - 1; }
  Index tokens() const { return std::ssize(ids); }
  Index length(Index s) const { return starts[s + 1] - starts[s]; }
  Tokens operator[](Index s) const { return Tokens(ids).subspan(starts[s], length(s)); }

  void add(Tokens sentence) {
    if (tokens() + std::ssize(sentence) > INT32_MAX) fail("more than {} tokens", INT32_MAX);
    ids.insert(ids.end(), sentence.begin(), sentence.end());
    starts.push_back(static_cast<std::int32_t>(ids.size()));
  }
};

// Sentence pairs.
struct Batch {
  Sentences source;
  Sentences target;

  Index size() const { return source.size(); }
  void add(Tokens source_sentence, Tokens target_sentence) {
    source.add(source_sentence);
    target.add(target_sentence);
  }
};

}  // namespace lesto::nn
