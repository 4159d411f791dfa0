/** Builds on each of a cluster's architectures before a large submission, with one small job for each node type. */
package org.compilebroker.client.prewarm;
