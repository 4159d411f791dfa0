package org.compilebroker.server.http;

/** Decides from its head alone what becomes of a request. It runs on an event loop, so it must not block. */
@FunctionalInterface
public interface Router {
    Route route(RequestHead head);
}
