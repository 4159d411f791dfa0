/** Numba, through a Python hook that replaces its cache. */
package org.compilebroker.client.runtime.numba;
