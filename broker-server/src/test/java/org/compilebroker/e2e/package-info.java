/**
 * Tests of the built commands, with real processes. Each gets a {@link org.compilebroker.e2e.Sandbox}, which hands out
 * a broker, nodes and projects.
 */
package org.compilebroker.e2e;
