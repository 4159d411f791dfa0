/** HTTP/1.1 on Netty: listeners that bound what they hold in memory, and the routes that clients call. */
package org.compilebroker.server.http;
