/** PyTorch: torch.compile's Inductor, and C++ extensions. */
package org.compilebroker.client.runtime.torch;
