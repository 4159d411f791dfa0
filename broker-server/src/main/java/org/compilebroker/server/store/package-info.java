/** Artifacts and their chunks on disk. The only package that uses RocksDB; {@code docs/protocol.md} has the format. */
package org.compilebroker.server.store;
