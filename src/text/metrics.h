#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "core/index.h"

// Corpus BLEU and chrF with sacreBLEU's defaults. Each reference set has a line for each
// hypothesis.
namespace lesto::text {

using Lines = std::vector<std::string>;

struct Bleu {
  static constexpr int kOrders = 4;

  double score = 0;
  std::array<Index, kOrders> matched{};  // n-grams, by order
  std::array<Index, kOrders> total{};
  Index reference_words = 0;
};

Bleu bleu(const Lines& hypotheses, std::span<const Lines> references, std::string_view tokenize);

double chrf(const Lines& hypotheses, std::span<const Lines> references);

}  // namespace lesto::text
