#pragma once

#include "nn/embedding.h"

namespace lesto::nn {

class Transformer {
 public:
  // Lays the parameters out; allocate() or initialize() makes room for them.
  explicit Transformer(const Architecture& architecture);

  const Architecture& architecture() const { return architecture_; }
  const Parameters& parameters() const { return parameters_; }

  // All weights are zero but the positions' sinusoids.
  void allocate(ops::Backend& backend);
  // Random weights, ready to train.
  void initialize(ops::Backend& backend, const tandem::Key& key);
  // Packs the weights once, for a model that will only translate and score from here on.
  void freeze(const Workspace& workspace) {
    parameters_.freeze(workspace.backend, workspace.narrow);
  }

  // The loss of each target token, wide [target tokens, 1]. A training pass also adds the gradient
  // of their sum to its gradients.
  View losses(Pass& pass, const Batch& batch, double smoothing = 0) const;

 private:
  friend class Decoding;

  Embedding::Saved embed(Pass& pass, Side side, const Sentences& sentences) const;

  Architecture architecture_;
  Parameters parameters_;
  Stack encoder_;
  Stack decoder_;
  Embedding embedding_;
};

// The arithmetic of a training pass over `batch`: its products, two operations to a multiply-add.
double training_operations(const Architecture& architecture, const Batch& batch);

}  // namespace lesto::nn
