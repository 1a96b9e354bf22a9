"""The models, by the names that a campaign gives them."""

from burnin_training.models.base import Model, Shape
from burnin_training.models.dlrm import Dlrm
from burnin_training.models.gemm import Gemm
from burnin_training.models.language import Bert, Gpt, Llama, Lstm
from burnin_training.models.resnet import ResNet

__all__ = ["MODELS", "Model", "Shape"]

MODELS: dict[str, type[Model]] = {
    "Llama": Llama,
    "GPT": Gpt,
    "BERT": Bert,
    "LSTM": Lstm,
    "ResNet": ResNet,
    "DLRM": Dlrm,
    "GEMM": Gemm,
}
