package org.compilebroker.server.cli;

import org.compilebroker.server.lease.LeaseTerms;

/** How a broker is to run. */
record Settings(DataFolder data, ConnectionFile connectionFile, Binding clients, Binding admin, LeaseTerms terms) {}
