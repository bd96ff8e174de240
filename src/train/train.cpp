#include "train/train.h"

#include "core/atomic_folder.h"
#include "core/interruption.h"
#include "model/model.h"
#include "text/learn_vocabulary.h"
#include "train/fine_tune.h"
#include "train/keys.h"
#include "train/loop.h"

namespace lesto::training {
namespace {

struct Data {
  nn::Architecture architecture;
  text::Tokenizer tokenizer;
  Tokenized tokens;
};

Data prepare(std::vector<Pair> pairs, std::vector<Pair> validation_pairs, const Options& options,
             const Note& note) {
  CleanCorpus training = clean("training", std::move(pairs), note);
  nn::Architecture architecture = choose_architecture(options, training);
  CleanCorpus validation = validation_pairs.empty()
                               ? sample_validation(training, 50, Keys(options.seed).held_out)
                               : clean("validation", std::move(validation_pairs), note);
  keep_apart(training, validation, note);
  training = with_stand_ins(std::move(training), true);
  validation = with_stand_ins(std::move(validation), false);

  std::vector<std::string_view> sentences;
  for (const CleanCorpus::Entry& entry : training.entries) {
    sentences.insert(sentences.end(), {entry.pair.source, entry.pair.target});
  }
  Interruption::poll();
  const text::Tokenizer tokenizer = text::learn_vocabulary(sentences, architecture.vocabulary);
  const text::Vocabulary& vocabulary = tokenizer.target.vocabulary;
  architecture.vocabulary = vocabulary.size();
  architecture.end_id = vocabulary.end_id();
  architecture.pad_id = vocabulary.pad_id();
  return {architecture,
          tokenizer,
          {tokenize(training, tokenizer, architecture.max_positions, note),
           tokenize(validation, tokenizer, architecture.max_positions, note)}};
}

}  // namespace

Report train(std::vector<Pair> pairs, std::vector<Pair> validation_pairs, Options options,
             const TrainCallbacks& callbacks) {
  const Device device = open_training_device(options.device);
  AtomicFolder::probe(options.out);
  options.out = std::filesystem::absolute(options.out);  // the process may move
  if (options.init)
    return fine_tune(std::move(pairs), std::move(validation_pairs), options, callbacks);

  const Data data = prepare(std::move(pairs), std::move(validation_pairs), options, callbacks.note);
  model::Model model{nn::Transformer(data.architecture), data.tokenizer,
                     model::usual_generation(data.architecture), options.languages};
  model.network.initialize(*device.backend, Keys(options.seed).weights);
  const Recipe recipe = choose_recipe(options, data.architecture, data.tokens.training);
  Report report = run_loop(model.network, device, data.tokens, recipe, options, callbacks);
  const Interruption shield;
  model::save(model, *device.backend, options.out);
  return report;
}

}  // namespace lesto::training
