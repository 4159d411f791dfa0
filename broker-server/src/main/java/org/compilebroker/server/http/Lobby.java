package org.compilebroker.server.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Bounds the connections of some listeners, and hangs up on slow clients.
 *
 * <p>When it is full, nobody is accepted. So that it does not stay full, a connection needs one of fewer seats to claim
 * or to download, which leaves standing room in which to be told to come back, or to heartbeat, upload and commit.
 */
@ChannelHandler.Sharable
final class Lobby extends ChannelInboundHandlerAdapter {
    private final int capacity;
    private final int seatCount;
    private final Limits.Patience patience;
    private final Semaphore seats;
    private final Map<Channel, Visit> visits = new ConcurrentHashMap<>();
    private final List<Channel> doors = new ArrayList<>();

    Lobby(int capacity, Limits.Patience patience) {
        this.capacity = capacity;
        this.seatCount = capacity - Math.max(1, capacity / 8);
        this.patience = patience;
        this.seats = new Semaphore(seatCount);
    }

    @Override
    public synchronized void handlerAdded(ChannelHandlerContext listener) {
        doors.add(listener.channel());
    }

    @Override
    public void channelRead(ChannelHandlerContext listener, Object accepted) {
        Channel channel = (Channel) accepted;
        visits.put(channel, new Visit(channel));
        openOrShut();
        listener.fireChannelRead(accepted);
    }

    /** To be called once for each accepted channel, on its event loop. */
    Visit enter(Channel channel) {
        Visit visit = visits.computeIfAbsent(channel, Visit::new);
        var unused = channel.closeFuture().addListener(closed -> {
            visits.remove(channel);
            openOrShut();
        });
        return visit;
    }

    private synchronized void openOrShut() {
        boolean open = visits.size() < capacity;
        doors.forEach(door -> door.config().setAutoRead(open));
    }

    boolean takeSeat() {
        return seats.tryAcquire();
    }

    void leaveSeat() {
        seats.release();
    }

    void age(Duration passed, boolean shortOfMemory) {
        boolean crowded = visits.size() >= seatCount;
        visits.values().forEach(visit -> visit.age(passed, patience, crowded, shortOfMemory));
    }
}
