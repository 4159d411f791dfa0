/** What clients and the broker say to each other, and the connection file. {@code docs/protocol.md} is the reference. */
package org.compilebroker.client.protocol;
