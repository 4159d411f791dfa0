/** What the compilers that work as a program runs have in common. One program may use several, and they share a key. */
package org.compilebroker.client.runtime.jit;
