/** Makes a node's cache ready, by a restore or a build, and publishes what was compiled here. */
package org.compilebroker.client.fetch;
