"""The linalg dialect."""

from transformd.ir.dialects.linalg.composite import Softmax, Winograd, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform
from transformd.ir.dialects.linalg.contractions import BatchMatmul, BatchMatvec, BatchMmt4D, BatchReduceMatmul, BatchVecmat, Contract, Dot, MappedProduct, Matmul, Matvec, Mmt4D, QuantizedBatchMatmul, QuantizedMatmul, Vecmat
from transformd.ir.dialects.linalg.convolutions import POOLING_OPS, Conv1D, Conv1DNcwFcw, Conv1DNwcWcf, Conv2D, Conv2DNchwFchw, Conv2DNhwcFhwc, Conv2DNhwcHwcf, Conv3D, Convolution, DepthwiseConv1DNwcWc, DepthwiseConv2DNhwcHwc, Pooling, Windowed
from transformd.ir.dialects.linalg.generic import Generic
from transformd.ir.dialects.linalg.loop_bounds import scalar_of, shape_of
from transformd.ir.dialects.linalg.named import POINTWISE_OPS, Add, Copy, Div, Elementwise, Fill, FillRng2D, Implied, Mul, Named, Pointwise, Sub
from transformd.ir.dialects.linalg.primitives import Broadcast, Map, Reduce, Transpose
from transformd.ir.dialects.linalg.relayout import Pack, Relayout, UnPack, packed_shape
from transformd.ir.dialects.linalg.structured import PARALLEL, REDUCTION, Index, Structured, Yield

__all__ = ['Add', 'BatchMatmul', 'BatchMatvec', 'BatchMmt4D', 'BatchReduceMatmul', 'BatchVecmat', 'Broadcast', 'Contract', 'Conv1D', 'Conv1DNcwFcw', 'Conv1DNwcWcf', 'Conv2D', 'Conv2DNchwFchw', 'Conv2DNhwcFhwc', 'Conv2DNhwcHwcf', 'Conv3D', 'Convolution', 'Copy', 'DepthwiseConv1DNwcWc', 'DepthwiseConv2DNhwcHwc', 'Div', 'Dot', 'Elementwise', 'Fill', 'FillRng2D', 'Generic', 'Implied', 'Index', 'Map', 'MappedProduct', 'Matmul', 'Matvec', 'Mmt4D', 'Mul', 'Named', 'PARALLEL', 'POINTWISE_OPS', 'POOLING_OPS', 'Pack', 'Pointwise', 'Pooling', 'QuantizedBatchMatmul', 'QuantizedMatmul', 'REDUCTION', 'Reduce', 'Relayout', 'Softmax', 'Structured', 'Sub', 'Transpose', 'UnPack', 'Vecmat', 'Windowed', 'Winograd', 'WinogradFilterTransform', 'WinogradInputTransform', 'WinogradOutputTransform', 'Yield', 'packed_shape', 'scalar_of', 'shape_of']
