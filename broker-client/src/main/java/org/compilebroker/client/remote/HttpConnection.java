package org.compilebroker.client.remote;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import org.compilebroker.client.artifact.Chunk;
import org.compilebroker.client.protocol.Connection;

/**
 * One kept-alive HTTP/1.1 connection, with just the part of HTTP that the broker speaks. The JDK's clients add 60 to
 * 300 ms to every start, and the cheaper one cannot time out a write.
 */
final class HttpConnection {
    record Response(int status, byte[] body) {}

    private static final int MAX_LINE_CHARS = 8192;
    private static final int WRITE_BYTES = 128 * 1024;
    private static final String CONTENT_LENGTH = "content-length:";

    private final Socket tcp;
    private final InputStream in;
    private final OutputStream out;
    private final String hostHeader;

    HttpConnection(Socket tcp, Socket tls, Connection broker) throws IOException {
        this.tcp = tcp;
        this.in = new BufferedInputStream(tls.getInputStream());
        this.out = tls.getOutputStream();
        this.hostHeader = "Host: " + broker.address() + "\r\n";
    }

    /** Fails once no byte has moved for {@code silence}. After any failure the connection is of no more use. */
    Response exchange(String method, String path, String token, byte[] body, Duration silence) throws IOException {
        tcp.setSoTimeout((int) silence.toMillis());
        String head = method + " " + path + " HTTP/1.1\r\n" + hostHeader + "Authorization: Bearer " + token
                + "\r\nContent-Length: " + body.length;
        out.write((head + "\r\n\r\n").getBytes(ISO_8859_1));
        for (int sent = 0; sent < body.length; sent += WRITE_BYTES) {
            write(body, sent, Math.min(WRITE_BYTES, body.length - sent), silence);
        }
        return read();
    }

    private void write(byte[] body, int from, int length, Duration silence) throws IOException {
        // Closing a socket is the only way to end a write that is stuck.
        TimerTask alarm = new TimerTask() {
            @Override
            public void run() {
                close();
            }
        };
        Alarms.TIMER.schedule(alarm, silence.toMillis());
        try {
            out.write(body, from, length);
        } finally {
            alarm.cancel();
        }
    }

    private Response read() throws IOException {
        String[] statusLine = readLine().split(" ", 3);
        int status = number(statusLine.length > 1 ? statusLine[1] : "");
        int length = -1;
        for (String header = readLine(); !header.isEmpty(); header = readLine()) {
            if (header.regionMatches(true, 0, CONTENT_LENGTH, 0, CONTENT_LENGTH.length())) {
                length = number(header.substring(CONTENT_LENGTH.length()));
            }
        }
        if (length < 0 || length > Chunk.MAX_STORED_BYTES) {
            throw new ProtocolException("its reply has no usable length");
        }
        byte[] body = new byte[length];
        if (in.readNBytes(body, 0, length) < length) {
            throw new EOFException("it closed the connection in the middle of a reply");
        }
        return new Response(status, body);
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = in.read(); c != '\n'; c = in.read()) {
            if (c < 0) {
                throw new EOFException("it closed the connection");
            }
            if (line.append((char) c).length() > MAX_LINE_CHARS) {
                throw new ProtocolException("its reply is not HTTP");
            }
        }
        return line.toString().strip();
    }

    private static int number(String text) throws ProtocolException {
        try {
            return Integer.parseInt(text.strip());
        } catch (NumberFormatException e) {
            throw new ProtocolException("its reply is not HTTP");
        }
    }

    /** Skips TLS's own farewell, which would wait for a peer that may be gone. */
    void close() {
        try {
            tcp.close();
        } catch (IOException e) {
            // It is of no more use either way.
        }
    }

    private static final class Alarms {
        static final Timer TIMER = new Timer("write-alarms", true);
    }
}
