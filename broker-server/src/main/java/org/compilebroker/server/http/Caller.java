package org.compilebroker.server.http;

import org.compilebroker.client.protocol.Problem;
import org.compilebroker.server.auth.Access;
import org.compilebroker.server.auth.Token;

/** A client whose token was good when its request began. */
record Caller(Token token, Access access) {
    static final Problem UNKNOWN =
            new Problem(Problem.Code.UNAUTHORIZED, "the token is missing, revoked, or not one of this broker's");
}
