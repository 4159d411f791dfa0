package org.compilebroker.client.remote;

/**
 * @param target a path, or for a proxy a whole URL
 * @param spare takes the body of a reply of 200, if that fits
 * @param keepsALease whether it must not wait for a new connection, whose handshake may queue behind thousands
 */
record Request(String method, String target, byte[] body, byte[] spare, boolean keepsALease) {
    private static final byte[] NONE = {};

    static Request of(String method, String target) {
        return of(method, target, NONE);
    }

    static Request of(String method, String target, byte[] body) {
        return new Request(method, target, body, NONE, false);
    }

    static Request heartbeat(String target, byte[] body) {
        return new Request("POST", target, body, NONE, true);
    }

    static Request download(String target, byte[] spare) {
        return new Request("GET", target, NONE, spare, false);
    }
}
