#pragma once

#include <functional>

#include "core/tandem.h"
#include "formats/aligned.h"
#include "nn/batch.h"
#include "text/tokenizer.h"

// From pairs as they were read to tokens. Whatever is left out is reported, by cause, with a line.
namespace lesto::train {

using Note = std::function<void(const std::string&)>;

struct Corpus {
  struct Entry {
    formats::Pair pair;
    Index line = 0;
  };

  std::string_view use;  // "training" or "validation"
  std::vector<Entry> entries;
};

// Each side is trimmed and put on one line, and pairs with an empty side are left out.
Corpus clean(std::string_view use, std::vector<formats::Pair> pairs, const Note& note);

// About a fiftieth of the pairs, 500 at most, as a validation set.
Corpus sample_validation(const Corpus& training, const tandem::Key& key);

// Takes the pairs that share a source with the validation set out of training, unless that is most.
void keep_apart(Corpus& training, const Corpus& validation, const Note& note);

// Pairs with a side of more than `most_tokens` are left out.
nn::Batch tokenize(const Corpus& corpus, const text::Tokenizer& tokenizer, Index most_tokens,
                   const Note& note);

}  // namespace lesto::train
