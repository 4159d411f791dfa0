/** JAX, through its persistent compilation cache. */
package org.compilebroker.client.runtime.jax;
