/** The benchmark's load generator: thousands of clients that speak the real protocol to a broker on loopback. */
package org.compilebroker.load;
