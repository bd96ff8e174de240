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

// One pair in `every`, 500 at most, as a validation set.
CleanCorpus sample_validation(const CleanCorpus& training, Index every, const tandem::Key& key);

// Takes the pairs that share a source with the validation set out of training, unless that is most.
void keep_apart(CleanCorpus& training, const CleanCorpus& validation, const Note& note);

// Pairs whose sides have the same placeholders and tags, as translation would show them to the
// model. Other programs show them as written, so those can be kept too.
CleanCorpus with_stand_ins(CleanCorpus corpus, bool keep_written);

std::vector<std::string_view> side_of(const CleanCorpus& corpus, std::string Pair::*side);

// Pairs with a side of more than `most_tokens` are left out.
nn::Batch tokenize(const CleanCorpus& corpus, const text::Tokenizer& tokenizer, Index most_tokens,
                   const Note& note);

}  // namespace lesto::training
