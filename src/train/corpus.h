#pragma once

#include <functional>

#include "core/tandem.h"
#include "formats/aligned.h"
#include "nn/batch.h"
#include "text/tokenizer.h"

// From pairs as they were read to tokens. Whatever is left out is reported, by cause, with a line.
namespace lesto::training {

using Note = std::function<void(const std::string&)>;

struct CleanCorpus {
  struct Entry {
    Pair pair;
    Index line = 0;
  };

  std::string_view use;  // "training" or "validation"
  std::vector<Entry> entries;
};

// Each side is trimmed and put on one line, the source as translation will give it to the model.
// Pairs with an empty side are left out.
CleanCorpus clean(std::string_view use, std::vector<Pair> pairs, const Note& note);

// About a fiftieth of the pairs, 500 at most, as a validation set.
CleanCorpus sample_validation(const CleanCorpus& training, const tandem::Key& key);

// Takes the pairs that share a source with the validation set out of training, unless that is most.
void keep_apart(CleanCorpus& training, const CleanCorpus& validation, const Note& note);

// Pairs with a side of more than `most_tokens` are left out.
nn::Batch tokenize(const CleanCorpus& corpus, const text::Tokenizer& tokenizer, Index most_tokens,
                   const Note& note);

}  // namespace lesto::training
