package org.compilebroker.e2e;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.compilebroker.client.protocol.Address;
import org.compilebroker.client.protocol.Connection;

/** A TCP relay on loopback. Each connection meets the fault once it has carried so many bytes one way. */
final class FaultyRelay implements AutoCloseable {
    enum Way {
        TO_BROKER,
        TO_NODE
    }

    enum Fault {
        RESET,
        /** Nothing more passes that way, and neither end is told. */
        DROP,
        FLIPPED_BIT
    }

    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicLong carriedBytes = new AtomicLong();
    private final AtomicInteger strikes = new AtomicInteger();
    private final Address target;
    private final Fault fault;
    private final Way way;
    private volatile long afterBytes;

    FaultyRelay(Address target, Fault fault, Way way, long afterBytes) throws IOException {
        this.target = target;
        this.fault = fault;
        this.way = way;
        this.afterBytes = afterBytes;
        threads.execute(this::accept);
    }

    Address address() {
        return new Address(listener.getInetAddress().getHostAddress(), listener.getLocalPort());
    }

    /** The same node, with this relay between it and the broker. */
    Node before(Node node, Connection broker) throws IOException {
        Connection relayed = new Connection(address(), List.of(), broker.fingerprint(), broker.token());
        Path file = node.local().resolveSibling("relayed.json");
        return node.with(Connection.VARIABLE, Files.write(file, relayed.toJson().toBytes()));
    }

    /** How often the fault has happened. */
    int strikes() {
        return strikes.get();
    }

    /** In the fault's direction, since the start or since {@link #mend}. */
    long carriedBytes() {
        return carriedBytes.get();
    }

    void mend() {
        afterBytes = Long.MAX_VALUE;
        carriedBytes.set(0);
    }

    private void accept() {
        try {
            while (true) {
                Socket node = listener.accept();
                Socket broker = new Socket(target.host(), target.port());
                sockets.addAll(List.of(node, broker));
                threads.execute(() -> carry(node, broker, way == Way.TO_BROKER));
                threads.execute(() -> carry(broker, node, way == Way.TO_NODE));
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }

    private void carry(Socket from, Socket to, boolean isFaulty) {
        byte[] buffer = new byte[1 << 16];
        long untilFault = isFaulty ? afterBytes : Long.MAX_VALUE;
        try {
            to.setTcpNoDelay(true);
            InputStream in = from.getInputStream();
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                if (untilFault >= 0 && untilFault < length) {
                    strikes.incrementAndGet();
                    if (fault == Fault.DROP) {
                        return;
                    }
                    if (fault == Fault.RESET) {
                        break;
                    }
                    buffer[(int) untilFault] ^= 1;
                }
                to.getOutputStream().write(buffer, 0, length);
                untilFault -= length;
                carriedBytes.addAndGet(isFaulty ? length : 0);
            }
        } catch (IOException gone) {
            // The other end learns of it below.
        }
        reset(from);
        reset(to);
    }

    private static void reset(Socket socket) {
        try (socket) {
            socket.setSoLinger(true, 0);
        } catch (IOException closedAlready) {
            // By the thread that carries the other way.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        sockets.forEach(FaultyRelay::reset);
        threads.shutdown();
    }
}
