from itertools import pairwise

import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

from burnin_training.models.base import Model, Shape, integers, noise

DENSE_FEATURES = 16


def _perceptron(*widths: int) -> nn.Module:
    layers = [layer for sizes in pairwise(widths) for layer in (nn.Linear(*sizes), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class Dlrm(Model):
    """`depth` counts the embedding tables, `classes` the rows of each, `length` a sample's rows in each."""

    SHAPES = {
        "Tiny": Shape(width=64, depth=4, batch=64, length=4, classes=128),
        "Small": Shape(width=512, depth=8, batch=2048, length=8, classes=20_000),
        "Medium": Shape(width=2048, depth=26, batch=16384, length=8, classes=100_000),
        "Large": Shape(width=4096, depth=26, batch=32768, length=8, classes=200_000),
    }

    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__(shape, precision)
        width, vector = shape.width, max(8, shape.width // 16)
        self.tables = nn.ModuleList(
            nn.EmbeddingBag(shape.classes, vector, mode="sum") for _ in range(shape.depth)
        )
        for weight in self.tables.parameters():
            nn.init.normal_(weight, std=(vector * shape.length) ** -0.5)
        self.bottom = _perceptron(DENSE_FEATURES, width, width, vector)
        self.top = _perceptron(vector + (shape.depth + 1) ** 2, width, width, width, 1)

    def batch(self, generator: Generator) -> tuple[Tensor, ...]:
        shape = self.shape
        dense = noise(generator, shape.batch, DENSE_FEATURES)
        clicks = (dense[:, 0] + noise(generator, shape.batch) > 0).float()
        return dense, integers(generator, shape.classes, shape.depth, shape.batch, shape.length), clicks

    def forward(self, dense: Tensor, rows: Tensor, clicks: Tensor) -> Tensor:
        own = self.bottom(dense)
        looked_up = [table(chosen).type_as(own) for table, chosen in zip(self.tables, rows, strict=True)]
        vectors = torch.stack([own, *looked_up], dim=1)
        pairs = torch.bmm(vectors, vectors.mT).flatten(1)
        logits = self.top(torch.cat((own, pairs), dim=1)).squeeze(1)
        return functional.binary_cross_entropy_with_logits(logits.float(), clicks)
