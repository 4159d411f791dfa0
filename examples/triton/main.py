"""Compiles a kernel ahead of time, which needs no GPU: broker-client run -- python main.py [CAPABILITY]"""

import hashlib
import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

hits = []
triton.knobs.compilation.listener = lambda cache_hit, **_: hits.append(cache_hit)


@triton.jit
def scale(source, target, BLOCK: tl.constexpr):
    cells = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + cells, tl.load(source + cells) * 3.0)


signature = {"source": "*fp32", "target": "*fp32", "BLOCK": "constexpr"}
capability = int(sys.argv[1]) if len(sys.argv) > 1 else 90
kernel = triton.compile(triton.compiler.ASTSource(scale, signature, {"BLOCK": 128}), GPUTarget("cuda", capability, 32))
print(f"result={hashlib.sha256(kernel.asm['cubin']).hexdigest()[:12]} compiled={hits.count(False)}")
