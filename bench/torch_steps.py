"""PyTorch's time for the step that `lesto bench train` times. It prints one JSON object.

usage: torch_steps.py DEVICE WIDTH,HEADS,INNER,LAYERS VOCABULARY BATCH LENGTH STEPS [compile]
"""

import json
import sys
import time
from collections.abc import Callable
from statistics import median

import torch
from torch import Tensor, nn


class Model(nn.Module):
    """Pre-norm and tied, with dropout only on embeddings and residual branches."""

    def __init__(self, shape: list[int], vocabulary: int, length: int) -> None:
        super().__init__()
        width, heads, inner, layers = shape
        self.table = nn.Embedding(vocabulary, width)
        nn.init.normal_(self.table.weight, std=width**-0.5)
        self.positions = nn.Parameter(torch.randn(length, width), requires_grad=False)
        self.body = nn.Transformer(
            width, heads, layers, layers, inner, 0.1, batch_first=True, norm_first=True
        )
        for name, module in self.body.named_modules():
            if isinstance(module, nn.MultiheadAttention):
                module.dropout = 0.0
            if isinstance(module, nn.Dropout) and name.endswith(".dropout"):
                module.p = 0.0

    def embed(self, ids: Tensor) -> Tensor:
        scaled = self.table(ids) * self.table.embedding_dim**0.5
        return nn.functional.dropout(scaled + self.positions, 0.1)

    def forward(self, source: Tensor, target: Tensor, causal: Tensor) -> Tensor:
        x = self.body(
            self.embed(source), self.embed(target.roll(1, 1)), tgt_mask=causal, tgt_is_causal=True
        )
        logits = x.flatten(0, 1) @ self.table.weight.T
        return nn.functional.cross_entropy(logits, target.flatten(), label_smoothing=0.1)


def main(device: str, shape: str, *numbers: str) -> None:
    vocabulary, batch, length, steps = map(int, numbers[:4])
    model = Model([int(n) for n in shape.split(",")], vocabulary, length).to(device)
    loss_of: Callable[..., Tensor] = model
    if "compile" in numbers:
        loss_of = torch.compile(model, mode="reduce-overhead")
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    adam = torch.optim.Adam(weights, 1e-4, (0.9, 0.98), fused=True)
    causal = nn.Transformer.generate_square_subsequent_mask(length).to(device)
    seconds = []
    for _ in range(steps + 5):
        source, target = torch.randint(vocabulary, (2, batch, length))
        start = time.perf_counter()
        with torch.autocast(device, torch.bfloat16):
            loss = loss_of(source.to(device), target.to(device), causal)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(weights, 1.0)
        adam.step()
        adam.zero_grad()
        loss.item()
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"step_ms": 1e3 * median(seconds[5:])}))


if __name__ == "__main__":
    main(*sys.argv[1:])
