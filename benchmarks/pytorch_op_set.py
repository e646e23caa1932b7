"""Defines the single ops and short fusions that pytorch_ops.py times."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

nn = torch.nn
F = nn.functional
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Operand:
    """Describes an argument. With `index_limit`, it has integers in [0, index_limit)."""

    shape: Shape
    dtype: Any = torch.float32
    index_limit: int = 0

    def create_tensor(self) -> Any:
        if self.index_limit:
            return torch.randint(self.index_limit, self.shape).to(self.dtype)
        return torch.randn(self.shape).to(self.dtype)


def bf16(*shape: int) -> Operand:
    return Operand(shape, torch.bfloat16)


def f16(*shape: int) -> Operand:
    return Operand(shape, torch.float16)


def f64(*shape: int) -> Operand:
    return Operand(shape, torch.float64)


def i32(*shape: int) -> Operand:
    return Operand(shape, torch.int32, 100)


def compute_rms_norm(x: Any, weight: Any) -> Any:
    return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * weight


def compute_attention(query: Any, key: Any, value: Any) -> Any:
    return torch.softmax(query @ key.transpose(-1, -2) / 8, -1) @ value


def apply_rotary_embedding(x: Any, cos: Any, sin: Any) -> Any:
    return x * cos + torch.cat([-x[..., 32:], x[..., :32]], -1) * sin


MATRIX = (512, 768)
IMAGE = (1, 64, 56, 56)
TOKENS = (4, 128, 768)
HEADS = (12, 128, 64)

# The weights of a module are constants of the exported function, and are the same in each run.
torch.manual_seed(0)
OPS: dict[str, tuple[Callable[..., Any], list[Shape | Operand]]] = {
    # Contractions
    "matmul": (torch.matmul, [(256, 256), (256, 256)]),
    "matmul_odd": (torch.matmul, [(199, 301), (301, 173)]),
    "matmul_tall": (torch.matmul, [(4096, 64), (64, 10)]),
    "matmul_deep": (torch.matmul, [(16, 8192), (8192, 24)]),
    "matmul_nt": (lambda a, b: a @ b.T, [(128, 512), (384, 512)]),
    "matmul_tn": (lambda a, b: a.T @ b, [(512, 128), (512, 384)]),
    "matmul_f64": (torch.matmul, [f64(192, 192), f64(192, 192)]),
    "matmul_bf16": (torch.matmul, [bf16(128, 256), bf16(256, 256)]),
    "matmul_f16": (torch.matmul, [f16(128, 256), f16(256, 128)]),
    "matvec": (torch.mv, [(1024, 1024), (1024,)]),
    "vecmat": (torch.matmul, [(1, 1024), (1024, 1024)]),
    "dot": (lambda a, b: (a * b).sum(), [(262144,), (262144,)]),
    "outer": (torch.outer, [(512,), (768,)]),
    "bmm": (torch.bmm, [HEADS, (12, 64, 128)]),
    "bmm_small": (torch.bmm, [(4096, 4, 4), (4096, 4, 4)]),
    "linear": (nn.Linear(768, 768), [(64, 768)]),
    "linear_decode": (nn.Linear(1024, 2048), [(1, 1024)]),
    "linear_relu": (nn.Sequential(nn.Linear(64, 512), nn.ReLU()), [(512, 64)]),
    "linear_gelu": (nn.Sequential(nn.Linear(256, 1024), nn.GELU()), [(2, 64, 256)]),
    "linear_bf16": (nn.Linear(512, 512).bfloat16(), [bf16(32, 512)]),
    "attention": (compute_attention, [HEADS, HEADS, HEADS]),
    # Convolutions
    "conv1d": (nn.Conv1d(64, 64, 5, padding=2), [(1, 64, 1000)]),
    "conv2d_3x3": (nn.Conv2d(64, 64, 3, padding=1), [(1, 64, 28, 28)]),
    "conv2d_1x1": (nn.Conv2d(256, 64, 1), [(1, 256, 28, 28)]),
    "conv2d_stem": (nn.Conv2d(3, 32, 7, 2, 3), [(1, 3, 128, 128)]),
    "conv2d_7x7_image": (nn.Conv2d(128, 256, 3, padding=1), [(1, 128, 7, 7)]),
    "conv2d_dilated": (nn.Conv2d(32, 32, 3, padding=2, dilation=2), [(1, 32, 48, 48)]),
    "conv2d_grouped": (nn.Conv2d(128, 128, 3, padding=1, groups=8), [(1, 128, 28, 28)]),
    "conv2d_depthwise": (nn.Conv2d(96, 96, 3, padding=1, groups=96), [(1, 96, 56, 56)]),
    "conv2d_depthwise_s2": (nn.Conv2d(96, 96, 5, 2, 2, groups=96), [(1, 96, 28, 28)]),
    "conv2d_patches": (nn.Conv2d(3, 96, 16, 16), [(1, 3, 224, 224)]),
    "conv2d_bn_relu": (
        nn.Sequential(nn.Conv2d(32, 64, 3, 2, 1), nn.BatchNorm2d(64), nn.ReLU()),
        [(1, 32, 56, 56)],
    ),
    "conv3d": (nn.Conv3d(16, 16, 3, padding=1), [(1, 16, 8, 20, 20)]),
    "conv3d_s2": (nn.Conv3d(8, 32, 3, 2, 1), [(1, 8, 16, 28, 28)]),
    "conv_transpose1d": (nn.ConvTranspose1d(64, 32, 8, 4, 2), [(1, 64, 256)]),
    "conv_transpose2d": (nn.ConvTranspose2d(32, 32, 4, 2, 1), [(1, 32, 16, 16)]),
    "conv_transpose2d_2x2": (nn.ConvTranspose2d(64, 32, 2, 2), [(1, 64, 28, 28)]),
    # Pooling and resampling
    "max_pool2d": (nn.MaxPool2d(3, 2, 1), [IMAGE]),
    "max_pool3d": (nn.MaxPool3d(2), [(1, 16, 16, 32, 32)]),
    "avg_pool2d": (nn.AvgPool2d(2), [IMAGE]),
    "global_avg_pool": (nn.AdaptiveAvgPool2d(1), [(4, 512, 7, 7)]),
    "upsample_nearest": (nn.Upsample(scale_factor=2), [(1, 64, 28, 28)]),
    "upsample_bilinear": (nn.Upsample(scale_factor=2, mode="bilinear"), [(1, 64, 28, 28)]),
    "pixel_shuffle": (nn.PixelShuffle(2), [IMAGE]),
    # Normalization
    "layer_norm": (nn.LayerNorm(768), [TOKENS]),
    "add_layer_norm": (lambda x, y: F.layer_norm(x + y, (768,)), [TOKENS, TOKENS]),
    "rms_norm": (compute_rms_norm, [TOKENS, (768,)]),
    "group_norm": (nn.GroupNorm(8, 64), [IMAGE]),
    "instance_norm": (nn.InstanceNorm2d(64, affine=True), [IMAGE]),
    "batch_norm": (nn.BatchNorm2d(64), [IMAGE]),
    "normalize": (F.normalize, [MATRIX]),
    "softmax": (nn.Softmax(-1), [MATRIX]),
    "softmax_short": (nn.Softmax(-1), [(8192, 10)]),
    "softmax_channels": (nn.Softmax(1), [(1, 21, 64, 64)]),
    "softmax_bf16": (nn.Softmax(-1), [bf16(*MATRIX)]),
    "log_softmax": (nn.LogSoftmax(-1), [(128, 1000)]),
    "masked_softmax": (
        lambda x, mask: torch.softmax(x.masked_fill(mask, -1e9), -1),
        [(12, 128, 128), Operand((128, 128), torch.bool, 2)],
    ),
    # Reductions
    "sum_all": (torch.sum, [MATRIX]),
    "sum_rows": (lambda x: x.sum(1), [MATRIX]),
    "sum_columns": (lambda x: x.sum(0), [MATRIX]),
    "sum_rows_of_3": (lambda x: x.sum(1), [(32768, 3)]),
    "sum_rows_of_6_i32": (lambda x: x.sum(1, dtype=torch.int32), [i32(8192, 6)]),
    "mean_rows_of_12": (lambda x: x.mean(1), [(8192, 12)]),
    "var_rows": (lambda x: x.var(1), [MATRIX]),
    "std_columns": (lambda x: x.std(0), [MATRIX]),
    "amax_rows": (lambda x: x.amax(1), [MATRIX]),
    "argmax_rows": (lambda x: x.argmax(1), [MATRIX]),
    "logsumexp": (lambda x: x.logsumexp(1), [MATRIX]),
    "any_rows": (lambda x: (x > 3).any(1), [MATRIX]),
    "mse_loss": (F.mse_loss, [MATRIX, MATRIX]),
    "cosine_similarity": (F.cosine_similarity, [MATRIX, MATRIX]),
    # Elementwise ops
    "add": (torch.add, [MATRIX, MATRIX]),
    "add_bf16": (torch.add, [bf16(*MATRIX), bf16(*MATRIX)]),
    "bias_rows_of_3": (torch.add, [(65536, 3), (3,)]),
    "relu": (F.relu, [MATRIX]),
    "gelu": (F.gelu, [MATRIX]),
    "gelu_tanh": (nn.GELU("tanh"), [MATRIX]),
    "swiglu": (lambda x, y: F.silu(x) * y, [MATRIX, MATRIX]),
    "sigmoid": (torch.sigmoid, [MATRIX]),
    "tanh": (torch.tanh, [MATRIX]),
    "exp": (torch.exp, [MATRIX]),
    "elu": (F.elu, [MATRIX]),
    "softplus": (F.softplus, [MATRIX]),
    "mish": (F.mish, [MATRIX]),
    "hardswish": (F.hardswish, [MATRIX]),
    "sin": (torch.sin, [MATRIX]),
    "pow": (lambda x: x.abs() ** 1.7, [MATRIX]),
    "greater": (torch.gt, [MATRIX, MATRIX]),
    "where": (torch.where, [Operand(MATRIX, torch.bool, 2), MATRIX, MATRIX]),
    "quantize": (lambda x: (x * 20).round().clamp(-128, 127).to(torch.int8), [MATRIX]),
    "rotary_embedding": (apply_rotary_embedding, [HEADS, (128, 64), (128, 64)]),
    # Data movement
    "transpose": (lambda x: x.T.contiguous(), [MATRIX]),
    "channels_last": (lambda x: x.permute(0, 2, 3, 1).contiguous(), [(1, 3, 224, 224)]),
    "concat": (lambda x, y: torch.cat([x, y], 1), [MATRIX, MATRIX]),
    "pad": (lambda x: F.pad(x, (1, 1, 1, 1)), [IMAGE]),
    "flip": (lambda x: x.flip(1), [MATRIX]),
    "tril": (torch.tril, [MATRIX]),
    "embedding": (nn.Embedding(1000, 256), [Operand((4, 128), torch.int64, 1000)]),
    # Less common forms of the above
    "conv1d_depthwise": (nn.Conv1d(256, 256, 4, groups=256), [(1, 256, 512)]),
    "conv2d_batch": (nn.Conv2d(16, 24, 5), [(16, 16, 14, 14)]),
    "conv2d_1x7": (nn.Conv2d(64, 64, (1, 7), padding=(0, 3)), [(1, 64, 17, 17)]),
    "conv3d_1x1": (nn.Conv3d(32, 64, 1), [(1, 32, 8, 14, 14)]),
    "conv_transpose3d": (nn.ConvTranspose3d(16, 8, 3, 2, 1), [(1, 16, 6, 10, 10)]),
    "max_pool1d": (nn.MaxPool1d(4, 2), [(8, 64, 500)]),
    "avg_pool2d_padded": (nn.AvgPool2d(3, 1, 1), [IMAGE]),
    "avg_pool3d": (nn.AvgPool3d(2), [(1, 16, 16, 32, 32)]),
    "adaptive_avg_pool": (nn.AdaptiveAvgPool2d(6), [(1, 256, 13, 13)]),
    "layer_norm_short": (nn.LayerNorm(24), [(8192, 24)]),
    "layer_norm_f16": (nn.LayerNorm(768).half(), [f16(*MATRIX)]),
    "softmax_f16": (nn.Softmax(-1), [f16(*MATRIX)]),
    "softmax_f64": (nn.Softmax(-1), [f64(256, 512)]),
    "softmax_columns": (nn.Softmax(0), [MATRIX]),
    "sum_outer_axes": (lambda x: x.sum((0, 2, 3)), [(8, 64, 28, 28)]),
    "prod_rows": (lambda x: (x * 0.01 + 1).prod(1), [MATRIX]),
    "min_columns": (lambda x: x.amin(0), [MATRIX]),
    "argmin_columns": (lambda x: x.argmin(0), [MATRIX]),
    "l1_norm": (lambda x: torch.linalg.vector_norm(x, 1, 1), [MATRIX]),
    "selu": (F.selu, [MATRIX]),
    "log_sigmoid": (F.logsigmoid, [MATRIX]),
    "log1p": (lambda x: x.abs().log1p(), [MATRIX]),
    "atan": (torch.atan, [MATRIX]),
    "tan": (lambda x: (x * 0.2).tan(), [MATRIX]),
    "sinh": (torch.sinh, [MATRIX]),
    "gelu_bf16": (F.gelu, [bf16(*MATRIX)]),
    "exp_f64": (torch.exp, [f64(*MATRIX)]),
    "remainder": (lambda x: x.remainder(0.7), [MATRIX]),
    "glu": (F.glu, [MATRIX]),
    "reflection_pad": (nn.ReflectionPad2d(2), [IMAGE]),
    "strided_slice": (lambda x: x[:, :, ::2, ::2].contiguous(), [IMAGE]),
    "stack": (lambda x, y: torch.stack([x, y], 2), [MATRIX, MATRIX]),
    "repeat": (lambda x: x.repeat(2, 3), [(256, 256)]),
    "roll": (lambda x: x.roll(3, 1), [MATRIX]),
    "gather": (lambda x, i: x.gather(1, i), [MATRIX, Operand(MATRIX, torch.int64, 768)]),
}
