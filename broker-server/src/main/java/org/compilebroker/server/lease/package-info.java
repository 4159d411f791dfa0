/** Who may build a key, and who waits for it. Pure: no I/O, no threads, and a clock that is passed in. */
package org.compilebroker.server.lease;
