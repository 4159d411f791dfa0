/**
 * Asks the CPU, the C library and the kernel what this node is. Every client start runs this code, so it avoids what
 * a fresh JVM is slow at: lambdas, regular expressions and JNA's interface proxies.
 */
package org.compilebroker.probe;
