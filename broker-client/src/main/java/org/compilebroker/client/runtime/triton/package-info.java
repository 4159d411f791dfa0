/** Triton's kernels. */
package org.compilebroker.client.runtime.triton;
