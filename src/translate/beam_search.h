#pragma once

#include "nn/transformer.h"

namespace lesto::translate {

struct Hypothesis {
  std::vector<std::int32_t> tokens;  // without the end token
  double score = 0;                  // summed log-probability / length^penalty
  bool cut_short = false;            // closed by the length limit, not by the model
};

struct Search {
  Index beam = 4;
  double length_penalty = 1;
  bool may_be_empty = true;
};

// Beam search by the rules of transformers. Sentence s gets at most limits[s] tokens, its end token
// included. Returns for each from one to `beam` hypotheses, best first, whatever its neighbours.
std::vector<std::vector<Hypothesis>> beam_search(const nn::Transformer& network,
                                                 nn::Workspace& workspace,
                                                 const nn::Sentences& sources,
                                                 std::span<const Index> limits,
                                                 const Search& search);

}  // namespace lesto::translate
