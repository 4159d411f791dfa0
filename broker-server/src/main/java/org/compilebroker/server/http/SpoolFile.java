package org.compilebroker.server.http;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import io.netty.util.AbstractReferenceCounted;
import io.netty.util.ReferenceCounted;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file of the {@link Spool}. It has no name, so no cleaner can harm it and no crash leaves it behind. Nothing in it is
 * ever overwritten, because a socket may still refer to its pages.
 */
final class SpoolFile extends AbstractReferenceCounted {
    private final FileChannel channel;
    private volatile long bytes;

    private SpoolFile(FileChannel channel) {
        this.channel = channel;
    }

    static SpoolFile in(Path folder) throws IOException {
        // On Linux, Java deletes it as soon as it is open.
        Path path = Files.createTempFile(folder, "compile-broker-spool-", "");
        return new SpoolFile(FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE));
    }

    long bytes() {
        return bytes;
    }

    /** Returns where it starts. It is for one thread at a time. */
    long append(ByteBuffer content) throws IOException {
        long start = bytes;
        while (content.hasRemaining()) {
            var unused = channel.write(content, start + content.position());
        }
        bytes = start + content.limit();
        return start;
    }

    /** @param whenCut is run if the file turns out to be shorter than it was made */
    FileRegion region(long position, int count, Runnable whenCut) {
        retain();
        return new DefaultFileRegion(channel, position, count) {
            @Override
            public long transferTo(WritableByteChannel socket, long done) throws IOException {
                try {
                    return super.transferTo(socket, done);
                } catch (IOException e) {
                    if (channel.size() < position + count) {
                        whenCut.run();
                    }
                    throw e;
                }
            }

            @Override
            protected void deallocate() {
                SpoolFile.this.release();
            }
        };
    }

    @Override
    protected void deallocate() {
        try {
            channel.close();
        } catch (IOException e) {
            // Nothing in it is needed.
        }
    }

    @Override
    public ReferenceCounted touch(Object hint) {
        return this;
    }
}
