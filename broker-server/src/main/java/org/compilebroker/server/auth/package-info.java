/** How the broker proves who it is, and how it learns who is asking. */
package org.compilebroker.server.auth;
