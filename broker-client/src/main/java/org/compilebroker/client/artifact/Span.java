package org.compilebroker.client.artifact;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** One chunk of a manifest, and the parts of files that lie in it. */
record Span(ChunkRef chunk, List<Slice> slices) {
    /** Has the spans to itself, one after another, on one of several threads. */
    interface Task {
        void run(Span span) throws IOException;
    }

    /** Leaves out the chunks that hold none of the manifest's files. */
    static List<Span> allOf(Manifest manifest) {
        List<Entry.File> files = manifest.files();
        List<Span> spans = new ArrayList<>();
        long start = 0;
        for (ChunkRef chunk : manifest.chunks()) {
            List<Slice> slices = Slice.inChunk(files, start, chunk.contentBytes());
            if (!slices.isEmpty()) {
                spans.add(new Span(chunk, slices));
            }
            start += chunk.contentBytes();
        }
        return spans;
    }

    static void forEach(List<Span> spans, Supplier<Task> tasks) throws IOException {
        long bytes = 0;
        for (Span span : spans) {
            bytes += span.chunk.storedBytes();
        }
        AtomicInteger next = new AtomicInteger();
        Workers.move(bytes, () -> {
            Task task = tasks.get();
            return () -> {
                int index = next.getAndIncrement();
                if (index < spans.size()) {
                    task.run(spans.get(index));
                }
                return index < spans.size();
            };
        });
    }

    /** Enough for the bytes of any of them, stored or inflated. */
    static int bufferBytes(List<Span> spans) {
        int largest = 0;
        for (Span span : spans) {
            largest = Math.max(largest, Math.max(span.chunk.contentBytes(), span.chunk.storedBytes()));
        }
        return largest;
    }

    void write(ByteBuffer content, Path root) throws IOException {
        for (Slice slice : slices) {
            try (FileChannel out = FileChannel.open(root.resolve(slice.file().path()), CREATE, WRITE, NOFOLLOW_LINKS)) {
                ByteBuffer bytes = slice.within(content);
                while (bytes.hasRemaining()) {
                    out.write(bytes, slice.positionInFile() + bytes.position());
                }
            }
        }
    }

    /** The chunk, if the files under {@code root} compress to it. That proves them right, with no record to trust. */
    Optional<Chunk> readBack(Path root) {
        ByteBuffer content = ByteBuffer.allocate(chunk.contentBytes());
        for (Slice slice : slices) {
            if (!read(slice, content, root.resolve(slice.file().path()))) {
                return Optional.empty();
            }
        }
        Chunk found = Chunk.compress(content.array());
        return found.id().equals(chunk.id()) ? Optional.of(found) : Optional.empty();
    }

    private static boolean read(Slice slice, ByteBuffer content, Path file) {
        if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
            return false;
        }
        try (FileChannel in = FileChannel.open(file, READ, NOFOLLOW_LINKS)) {
            ByteBuffer bytes = slice.within(content);
            while (bytes.hasRemaining()) {
                if (in.read(bytes, slice.positionInFile() + bytes.position()) < 0) {
                    return false;
                }
            }
            return true;
        } catch (IOException unreadable) {
            return false;
        }
    }
}
