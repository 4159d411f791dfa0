package org.compilebroker.server.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.compilebroker.server.broker.Quotas;
import org.compilebroker.server.lease.LeaseTerms;
import org.compilebroker.server.store.Namespace;

/**
 * How a broker is to run.
 *
 * @param options those that it was made from
 * @param siteFile present if users log in with MUNGE
 */
record Settings(
        DataFolder data,
        ConnectionFile connectionFile,
        ListenAddress clients,
        ListenAddress admin,
        Optional<ListenAddress> plainChunks,
        Path spoolFolder,
        long spoolBytes,
        LeaseTerms terms,
        Quotas.Defaults limits,
        Optional<Namespace> siteNamespace,
        Optional<ConnectionFile> siteFile,
        List<String> options) {}
