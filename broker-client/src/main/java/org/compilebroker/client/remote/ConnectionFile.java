package org.compilebroker.client.remote;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.compilebroker.client.protocol.Connection;
import org.compilebroker.client.protocol.JsonObject;
import org.compilebroker.client.protocol.MalformedMessageException;

/** Reads the first connection file that exists. */
final class ConnectionFile {
    private static final int MAX_BYTES = 64 * 1024;
    private static final String FIX = "Run 'broker-server start' on the login node, or set " + Connection.VARIABLE
            + " to the file that it wrote.";

    private ConnectionFile() {}

    static Connection read(List<Path> candidates) throws BrokerException {
        for (Path file : candidates) {
            if (Files.exists(file)) {
                return read(file);
            }
        }
        throw new BrokerException("there is no connection file at " + candidates.get(0) + ".", FIX);
    }

    private static Connection read(Path file) throws BrokerException {
        try {
            if (!Files.isRegularFile(file) || Files.size(file) > MAX_BYTES) {
                throw new MalformedMessageException("it is not a small, plain file");
            }
            Connection connection = Connection.fromJson(JsonObject.parse(Files.readAllBytes(file)));
            // A token that everyone can read would have each user run the others' code.
            return file.equals(Connection.SITE_FILE) ? connection.withoutToken() : connection;
        } catch (MalformedMessageException e) {
            throw new BrokerException("the connection file " + file + " is unusable: " + e.getMessage() + ".", FIX);
        } catch (IOException e) {
            throw new BrokerException("the connection file " + file + " cannot be read by this user.", FIX);
        }
    }
}
