"""Models of token sequences. `length` counts a sample's tokens, and `classes` the vocabulary."""

import warnings

import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

from burnin_training.models.base import Model, Shape, integers

TRANSFORMER_SHAPES = {
    "Tiny": Shape(width=64, depth=2, batch=4, length=16, classes=128),
    "Small": Shape(width=512, depth=4, batch=8, length=512, classes=8192),
    "Medium": Shape(width=2048, depth=8, batch=4, length=1024, classes=32000),
    "Large": Shape(width=4096, depth=8, batch=4, length=2048, classes=32000),
}
UNSCORED = -100

# The weights are cast anew in every step, so they cannot be kept in cuDNN's layout.
warnings.filterwarnings("ignore", "RNN module weights are not part of single contiguous chunk")


def _heads(shape: Shape) -> int:
    return max(2, shape.width // 128)


class LanguageModel(Model):
    SHAPES = TRANSFORMER_SHAPES

    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__(shape, precision)
        self.embedding = nn.Embedding(shape.classes, shape.width)
        self.head = nn.Linear(shape.width, shape.classes, bias=False)

    def encode(self, hidden: Tensor) -> Tensor:
        raise NotImplementedError

    def text(self, generator: Generator, length: int) -> Tensor:
        """Tokens that count upwards, a quarter of them replaced at random."""
        batch, classes = self.shape.batch, self.shape.classes
        counted = integers(generator, classes, batch, 1) + torch.arange(length, device=generator.device)
        is_replaced = integers(generator, 4, batch, length) == 0
        return torch.where(is_replaced, integers(generator, classes, batch, length), counted % classes)

    def batch(self, generator: Generator) -> tuple[Tensor, ...]:
        text = self.text(generator, self.shape.length + 1)
        return text[:, :-1], text[:, 1:]

    def forward(self, tokens: Tensor, targets: Tensor) -> Tensor:
        logits = self.head(self.encode(self.embedding(tokens)))
        # With more than two dimensions, CUDA's loss is not deterministic.
        return functional.cross_entropy(
            logits.flatten(0, 1).float(), targets.flatten(), ignore_index=UNSCORED
        )


class LlamaBlock(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, inner = shape.width, shape.width * 11 // 4
        self.heads = _heads(shape)
        self.attention_norm = nn.RMSNorm(width, eps=1e-5)
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.output = nn.Linear(width, width, bias=False)
        self.feed_norm = nn.RMSNorm(width, eps=1e-5)
        self.gate_up = nn.Linear(width, 2 * inner, bias=False)
        self.down = nn.Linear(inner, width, bias=False)

    def forward(self, hidden: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        def rotated(vectors: Tensor) -> Tensor:
            first, second = vectors.chunk(2, dim=-1)
            return torch.cat((first * cos - second * sin, first * sin + second * cos), dim=-1).type_as(
                vectors
            )

        projected = self.query_key_value(self.attention_norm(hidden))
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()
        attended = functional.scaled_dot_product_attention(
            rotated(query), rotated(key), value, is_causal=True
        )
        hidden = hidden + self.output(attended.transpose(1, 2).flatten(2))
        gate, up = self.gate_up(self.feed_norm(hidden)).chunk(2, dim=-1)
        return torch.add(hidden, self.down(functional.silu(gate) * up))


class Llama(LanguageModel):
    """RMS norms, rotary positions and SwiGLU."""

    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__(shape, precision)
        self.blocks = nn.ModuleList(LlamaBlock(shape) for _ in range(shape.depth))
        self.norm = nn.RMSNorm(shape.width, eps=1e-5)
        pairs = shape.width // _heads(shape) // 2
        angles = torch.arange(shape.length)[:, None] * 10000.0 ** (-torch.arange(pairs) / pairs)
        self.rotation = angles.cos(), angles.sin()

    def encode(self, hidden: Tensor) -> Tensor:
        for block in self.blocks:
            hidden = block(hidden, *self.rotation)
        return self.norm.forward(hidden)


class Encoder(LanguageModel):
    """PyTorch's transformer layers, with learnt positions."""

    def __init__(self, shape: Shape, precision: str, is_causal: bool) -> None:
        super().__init__(shape, precision)
        self.positions = nn.Parameter(0.02 * torch.randn(shape.length, shape.width))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                shape.width,
                _heads(shape),
                4 * shape.width,
                dropout=0.0,
                activation="gelu",
                batch_first=True,
                norm_first=is_causal,
            )
            for _ in range(shape.depth)
        )
        self.norm = nn.LayerNorm(shape.width)
        self.mask = torch.ones(shape.length, shape.length, dtype=torch.bool).triu(1) if is_causal else None

    def encode(self, hidden: Tensor) -> Tensor:
        hidden = hidden + self.positions
        for layer in self.layers:
            hidden = layer(hidden, src_mask=self.mask, is_causal=self.mask is not None)
        return self.norm.forward(hidden)


class Gpt(Encoder):
    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__(shape, precision, is_causal=True)


class Bert(Encoder):
    """Restores every seventh token, which it sees as token 0."""

    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__(shape, precision, is_causal=False)

    def batch(self, generator: Generator) -> tuple[Tensor, ...]:
        text = self.text(generator, self.shape.length)
        places = integers(generator, 7, self.shape.batch, 1) + torch.arange(
            self.shape.length, device=text.device
        )
        is_hidden = places % 7 == 0
        return text.masked_fill(is_hidden, 0), text.masked_fill(~is_hidden, UNSCORED)


class Lstm(LanguageModel):
    SHAPES = {
        "Tiny": Shape(width=64, depth=2, batch=4, length=16, classes=128),
        "Small": Shape(width=512, depth=2, batch=32, length=128, classes=8192),
        "Medium": Shape(width=2048, depth=4, batch=64, length=128, classes=32000),
        "Large": Shape(width=4096, depth=8, batch=128, length=128, classes=32000),
    }

    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__(shape, precision)
        self.layers = nn.ModuleList(nn.LSTM(shape.width, shape.width) for _ in range(shape.depth))
        self.norm = nn.LayerNorm(shape.width)

    def encode(self, hidden: Tensor) -> Tensor:
        # Autocast does not give every back end's LSTM the precision that was asked for, so it is cast here.
        kind = hidden.device.type
        dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else hidden.dtype
        zeros = hidden.new_zeros((1, len(hidden), self.shape.width), dtype=dtype)
        with torch.autocast(kind, enabled=False):
            for layer in self.layers:
                weights = [weight.to(dtype) for weight in layer.parameters()]
                output, _, _ = torch.lstm(
                    hidden.to(dtype),
                    (zeros, zeros),
                    weights,
                    has_biases=True,
                    num_layers=1,
                    dropout=0.0,
                    train=True,
                    bidirectional=False,
                    batch_first=True,
                )
                hidden = hidden + output
        return self.norm.forward(hidden)
