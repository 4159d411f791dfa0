"""A normalisation through torch.compile: srun broker-client run -- python main.py"""

import torch
from torch._dynamo.utils import counters


@torch.compile
def mean_square(values):
    return (values * 2).square().mean()


result = mean_square(torch.arange(8.0))
print(f"result={result:.4f} compiled={counters['inductor']['fxgraph_cache_miss']}")
