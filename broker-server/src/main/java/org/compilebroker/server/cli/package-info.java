/** The {@code broker-server} command, and the life of a broker's process: its folder, its heartbeat, start and stop. */
package org.compilebroker.server.cli;
