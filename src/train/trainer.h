#pragma once

#include <cmath>

#include "dist/shards.h"
#include "nn/transformer.h"
#include "train/muon.h"

namespace lesto::training {

struct Dropout {
  double outer = 0.1;  // on embeddings and residual branches
  double inner = 0;    // on attention weights and feed-forward activations
};

struct DropoutOptions {
  std::optional<double> outer;
  std::optional<double> inner;

  Dropout or_usual() const {
    return {outer.value_or(Dropout().outer), inner.value_or(Dropout().inner)};
  }
};

inline constexpr std::array<std::string_view, 2> kOptimizers{"adam", "muon"};

struct Method {
  Dropout dropout;
  std::string optimizer = "adam";  // "muon" leaves Adam only the embeddings, biases and gains
  double decay = 0;                // with Muon: of its matrices; embeddings get a third of it
};

// Takes steps on a network's label-smoothed loss, with the gradient clipped to norm 1.
class Trainer {
 public:
  struct Step {
    double loss = 0;  // summed over the tokens
    Index tokens = 0;
    bool applied = false;  // not if the gradient was not finite
  };

  // Masks come from `key`. With a profiler, each step is timed by part.
  Trainer(nn::Transformer& network, nn::Workspace& workspace, Method method, tandem::Key key,
          Profiler* profiler = nullptr, const dist::Ranks& ranks = {});

  // One update on the mean loss of the target tokens of all ranks' batches, of which this may have
  // none. `first` is the number of its first among them.
  Step step(std::span<const nn::Batch> batches, double rate, Index first = 0);

  void stop_profiling() { profiler_ = nullptr; }

  // Of the parameters that train.
  View weights() const { return network_.parameters().flat().col_range(0, state_.view.cols); }
  View mean() const { return state_.view.row_range(1, 1); }
  View mean_square() const { return state_.view.row_range(2, 1); }
  // With those three as rank 0 has them after so many steps, of which `updates` were applied.
  void go_on_from(Index steps, Index updates);
  void copy_from_leader(View flat) { shards_.copy_from_leader(flat); }
  // Between steps of Adam, each rank has only its shard of the two means.
  void gather_means();

  // Room like the weights, which must be left zero for the next step.
  View gradients() const { return state_.view.row_range(0, 1); }

 private:
  // Of all ranks.
  struct Totals {
    double loss, squares, tokens;

    bool finite() const { return std::isfinite(static_cast<float>(squares)); }
  };

  View total(Index i) const { return totals_.view.col_range(i, 1); }
  Totals totals_of_all(Index tokens);
  void run_adam(std::span<const Range> ranges, ConstView squares, double tokens, double rate);
  Totals update_by_adam(Index tokens, double rate);
  Totals update_by_muon(Index tokens, double rate);

  nn::Transformer& network_;
  nn::Workspace& workspace_;
  Method method_;
  tandem::Key key_;
  Profiler* profiler_;
  dist::Ranks ranks_;
  dist::Shards shards_;
  ops::Tensor state_;   // rows: gradients, their mean, their mean square
  ops::Tensor totals_;  // of a step: its loss, and the squared gradients of all, then of each piece
  std::optional<Muon> muon_;
  std::vector<Range> beside_matrices_;
  Index steps_ = 0;
  Index updates_ = 0;
};

}  // namespace lesto::training
