package org.compilebroker.server.auth;

import org.compilebroker.server.store.Namespace;

/** What a request may do: read one namespace, and perhaps change it. */
public record Access(Namespace namespace, boolean readOnly) {}
