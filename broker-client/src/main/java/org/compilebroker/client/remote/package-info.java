/** The client's end of the wire: pinned TLS, retries, and the heartbeats that keep a lease. */
package org.compilebroker.client.remote;
