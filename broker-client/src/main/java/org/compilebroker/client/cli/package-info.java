/** The commands of {@code broker-client}, and the lists of runtimes and schedulers. */
package org.compilebroker.client.cli;
