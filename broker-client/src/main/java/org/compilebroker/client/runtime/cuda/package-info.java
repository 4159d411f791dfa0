/** The CUDA driver's JIT cache, and CuPy's kernels. */
package org.compilebroker.client.runtime.cuda;
