package org.compilebroker.client.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies an ELF program or library without what only a debugger reads, which can be most of it. Every byte that is loaded
 * keeps its value and its place, but for the header's pointer to the table of sections. Symbols stay too.
 */
final class DebugSections {
    private static final long LEAST_SAVED_BYTES = 1 << 20;
    private static final int MAX_NAMES_BYTES = 1 << 20;

    /** Of a 64-bit, little-endian file. */
    private static final String MAGIC = "\177ELF\2\1";

    private static final int HEADER_BYTES = 64;
    private static final int SEGMENTS_AT = 0x20;
    private static final int SECTIONS_AT = 0x28;
    private static final int SEGMENT_COUNT_AT = 0x38;
    private static final int SECTION_COUNT_AT = 0x3c;
    private static final int NAMES_SECTION_AT = 0x3e;

    private static final int SEGMENT_BYTES = 56;
    private static final int SEGMENT_OFFSET_AT = 0x08;
    private static final int SEGMENT_SIZE_AT = 0x20;

    private static final int SECTION_BYTES = 64;
    private static final int NULL = 0;
    private static final int NO_BITS = 8;
    private static final int ALIGNMENT = 8;

    /** One entry of the table of sections. */
    private record Section(ByteBuffer entry) {
        int nameAt() {
            return entry.getInt(0);
        }

        long offset() {
            return entry.getLong(0x18);
        }

        long bytes() {
            return entry.getInt(4) == NO_BITS ? 0 : entry.getLong(0x20);
        }

        void moveTo(long offset) {
            entry.putLong(0x18, offset);
        }

        /** It keeps its number, by which symbols and other sections refer to those after it. */
        void drop() {
            entry.putInt(4, NULL).putLong(0x08, 0).putLong(0x18, 0).putLong(0x20, 0);
        }
    }

    private final FileChannel source;
    private final ByteBuffer header;
    private final ByteBuffer table;
    private final long loadedBytes;
    private final List<Section> kept = new ArrayList<>();
    private long savedBytes;

    private DebugSections(FileChannel source, ByteBuffer header) throws IOException {
        this.source = source;
        this.header = header;
        this.table = read(source, header.getLong(SECTIONS_AT), header.getChar(SECTION_COUNT_AT) * SECTION_BYTES);
        this.loadedBytes = endOfSegments();
    }

    /** False, with nothing written, if it is no such file, is laid out in an unusual way, or has little to lose. */
    static boolean copyWithout(Path file, Path target) throws IOException {
        try (FileChannel source = FileChannel.open(file)) {
            if (source.size() < LEAST_SAVED_BYTES) {
                return false;
            }
            ByteBuffer header = read(source, 0, HEADER_BYTES);
            // Whatever follows the table, such as an archive or a signature, may be read by the program.
            long end = header.getLong(SECTIONS_AT) + (long) header.getChar(SECTION_COUNT_AT) * SECTION_BYTES;
            if (!ISO_8859_1.decode(header.duplicate()).toString().startsWith(MAGIC)
                    || header.getChar(SEGMENT_COUNT_AT) == 0
                    || header.getChar(NAMES_SECTION_AT) >= header.getChar(SECTION_COUNT_AT)
                    || end != source.size()) {
                return false;
            }
            DebugSections elf = new DebugSections(source, header);
            if (!elf.dropThem() || elf.savedBytes < LEAST_SAVED_BYTES) {
                return false;
            }
            elf.writeTo(target);
        }
        Files.setPosixFilePermissions(target, Files.getPosixFilePermissions(file));
        return true;
    }

    private long endOfSegments() throws IOException {
        ByteBuffer segments =
                read(source, header.getLong(SEGMENTS_AT), header.getChar(SEGMENT_COUNT_AT) * SEGMENT_BYTES);
        long end = header.getLong(SEGMENTS_AT) + segments.limit();
        for (int at = 0; at < segments.limit(); at += SEGMENT_BYTES) {
            end = Math.max(end, segments.getLong(at + SEGMENT_OFFSET_AT) + segments.getLong(at + SEGMENT_SIZE_AT));
        }
        return end;
    }

    /** Sorts the sections that follow the segments. False if the table makes no sense. */
    private boolean dropThem() throws IOException {
        Section ofNames = section(header.getChar(NAMES_SECTION_AT));
        if (!fits(ofNames) || ofNames.bytes() > MAX_NAMES_BYTES || loadedBytes > header.getLong(SECTIONS_AT)) {
            return false;
        }
        String names = ISO_8859_1
                .decode(read(source, ofNames.offset(), (int) ofNames.bytes()))
                .toString();
        for (int i = 0; i < header.getChar(SECTION_COUNT_AT); i++) {
            Section section = section(i);
            boolean isBehind = section.offset() >= loadedBytes;
            if (!fits(section) || (!isBehind && section.offset() + section.bytes() > loadedBytes)) {
                return false;
            }
            if (isBehind && names.startsWith(".debug_", section.nameAt())) {
                savedBytes += section.bytes();
                section.drop();
            } else if (isBehind && section.bytes() > 0) {
                kept.add(section);
            }
        }
        return true;
    }

    private Section section(int index) {
        return new Section(table.slice(index * SECTION_BYTES, SECTION_BYTES).order(ByteOrder.LITTLE_ENDIAN));
    }

    private boolean fits(Section section) throws IOException {
        return section.bytes() == 0
                || (section.offset() >= 0
                        && section.bytes() > 0
                        && section.bytes() <= source.size() - section.offset());
    }

    private void writeTo(Path target) throws IOException {
        try (FileChannel copy = FileChannel.open(target, CREATE_NEW, WRITE)) {
            transfer(0, loadedBytes, copy);
            for (Section section : kept) {
                long from = section.offset();
                section.moveTo(align(copy));
                transfer(from, section.bytes(), copy);
            }
            header.putLong(SECTIONS_AT, align(copy));
            write(table, copy);
            write(header, copy.position(0));
        }
    }

    private static long align(FileChannel copy) throws IOException {
        return copy.position((copy.position() + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT)
                .position();
    }

    private void transfer(long from, long bytes, FileChannel copy) throws IOException {
        for (long done = 0; done < bytes; ) {
            long moved = source.transferTo(from + done, bytes - done, copy);
            if (moved == 0) {
                throw new EOFException("a library changed while it was being copied.");
            }
            done += moved;
        }
    }

    private static void write(ByteBuffer content, FileChannel copy) throws IOException {
        while (content.hasRemaining()) {
            var unused = copy.write(content);
        }
    }

    /** Zeros stand for what is not in the file. */
    private static ByteBuffer read(FileChannel file, long position, int bytes) throws IOException {
        ByteBuffer content = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int read = position < 0 ? -1 : 0;
        while (read >= 0 && content.hasRemaining()) {
            read = file.read(content, position + content.position());
        }
        return content.clear();
    }
}
