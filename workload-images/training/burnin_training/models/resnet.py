import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

from burnin_training.models.base import Model, Shape, integers, noise

STAGES = 4


def _convolution(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False), nn.BatchNorm2d(outputs)
    )


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.branch = nn.Sequential(
            _convolution(inputs, outputs, 3, stride), nn.ReLU(), _convolution(outputs, outputs, 3, 1)
        )
        self.shortcut = nn.Identity() if stride == 1 else _convolution(inputs, outputs, 1, stride)

    def forward(self, images: Tensor) -> Tensor:
        return functional.relu(self.shortcut(images) + self.branch(images))


class ResNet(Model):
    """`width` is the first stage's channels, `depth` each stage's blocks, and `length` an image's side."""

    SHAPES = {
        "Tiny": Shape(width=4, depth=1, batch=4, length=40, classes=4),
        "Small": Shape(width=32, depth=2, batch=32, length=128, classes=100),
        "Medium": Shape(width=128, depth=3, batch=128, length=224, classes=1000),
        "Large": Shape(width=256, depth=6, batch=128, length=224, classes=1000),
    }

    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__(shape, precision)
        self.body = nn.Sequential(
            _convolution(3, shape.width, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, padding=1)
        )
        channels = shape.width
        for stage in range(STAGES):
            for _ in range(shape.depth):
                self.body.append(Block(channels, shape.width << stage))
                channels = shape.width << stage
        self.head = nn.Linear(channels, shape.classes)

    def batch(self, generator: Generator) -> tuple[Tensor, ...]:
        """Noise in a colour that goes with the class. A quarter of the labels are drawn again."""
        batch, side, classes = self.shape.batch, self.shape.length, self.shape.classes
        shown = integers(generator, classes, batch)
        colours = torch.sin(shown[:, None] * torch.arange(1, 4, device=shown.device))
        labels = torch.where(integers(generator, 4, batch) == 0, integers(generator, classes, batch), shown)
        return noise(generator, batch, 3, side, side) + colours[:, :, None, None], labels

    def forward(self, images: Tensor, labels: Tensor) -> Tensor:
        # Adaptive pooling has no deterministic gradient on CUDA.
        return functional.cross_entropy(self.head(self.body(images).mean(dim=(2, 3))).float(), labels)
