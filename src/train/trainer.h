#pragma once

#include "nn/transformer.h"

namespace lesto::training {

struct Dropout {
  double outer = 0.1;  // on embeddings and residual branches
  double inner = 0;    // on attention weights and feed-forward activations
};

// Takes steps of Adam on a network's label-smoothed loss, with the gradient clipped to norm 1.
class Trainer {
 public:
  struct Step {
    double loss = 0;  // summed over the tokens
    Index tokens = 0;
    bool applied = false;  // not if the gradient was not finite
  };

  // Masks come from `key`. With a profiler, each step is timed by part.
  Trainer(nn::Transformer& network, nn::Workspace& workspace, Dropout dropout, tandem::Key key,
          Profiler* profiler = nullptr);

  // One update on the mean loss of all the batches' target tokens.
  Step step(std::span<const nn::Batch> batches, double rate);

 private:
  nn::Transformer& network_;
  nn::Workspace& workspace_;
  Dropout dropout_;
  tandem::Key key_;
  Profiler* profiler_;
  ops::Tensor state_;  // rows: gradients, their mean, their mean square
  Index steps_ = 0;
  Index updates_ = 0;
};

}  // namespace lesto::training
