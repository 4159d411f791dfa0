/** A folder tree as a manifest over compressed chunks: packing it, and the one path that verifies and restores it. */
package org.compilebroker.client.artifact;
