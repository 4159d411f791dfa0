package org.compilebroker.client.stage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DebugSectionsTest {
    private static final String NAMES = "\0.text\0.debug_info\0.symtab\0.shstrtab\0";
    private static final int LOADED_BYTES = 4096;
    private static final int DEBUG_BYTES = 2 << 20;
    private static final int SYMBOLS_AT = LOADED_BYTES + DEBUG_BYTES;
    private static final int SYMBOL_BYTES = 48;
    private static final int TABLE_AT = SYMBOLS_AT + 128;

    @TempDir
    Path folder;

    @Test
    void whatIsLoadedAndTheSymbolsStayAsTheyAre() throws IOException {
        byte[] original = library().array();

        assertThat(copy(original)).isTrue();

        ByteBuffer copy =
                ByteBuffer.wrap(Files.readAllBytes(folder.resolve("copy"))).order(ByteOrder.LITTLE_ENDIAN);
        int table = (int) copy.getLong(0x28);
        int symbols = (int) copy.getLong(table + 3 * 64 + 0x18);
        assertThat(copy.limit()).isEqualTo(table + 5 * 64).isLessThan(2 * LOADED_BYTES);
        assertThat(copy.slice(symbols, SYMBOL_BYTES)).isEqualTo(ByteBuffer.wrap(original, SYMBOLS_AT, SYMBOL_BYTES));
        assertThat(copy.putLong(0x28, TABLE_AT).slice(0, LOADED_BYTES))
                .isEqualTo(ByteBuffer.wrap(original, 0, LOADED_BYTES));
        assertThat(folder.resolve("copy")).isExecutable();
    }

    @Test
    void aFileWithDataAtItsEndIsLeftWhole() throws IOException {
        byte[] original = library().array();

        assertThat(copy(Arrays.copyOf(original, original.length + 1))).isFalse();
    }

    @Test
    void soIsOneWhoseSegmentLiesBehindThemAsPatchelfLeavesIt() throws IOException {
        assertThat(copy(library()
                        .putLong(64 + 0x08, SYMBOLS_AT)
                        .putLong(64 + 0x20, SYMBOL_BYTES)
                        .array()))
                .isFalse();
    }

    @Test
    void soIsOneWhoseNumbersMakeNoSense() throws IOException {
        for (long number : List.of(-1L, Long.MAX_VALUE, Long.MIN_VALUE)) {
            for (int at : List.of(0, 0x28, 0x38, TABLE_AT + 3 * 64 + 0x18, TABLE_AT + 4 * 64 + 0x20)) {
                assertThat(copy(library().putLong(at, number).array()))
                        .as("%d at %d", number, at)
                        .isFalse();
            }
        }
    }

    private boolean copy(byte[] content) throws IOException {
        Path file = Files.write(folder.resolve("library"), content);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
        boolean isCopied = DebugSections.copyWithout(file, folder.resolve("copy"));
        assertThat(Files.exists(folder.resolve("copy"))).isEqualTo(isCopied);
        return isCopied;
    }

    private static ByteBuffer library() {
        byte[] content = new byte[TABLE_AT + 5 * 64];
        new Random(1).nextBytes(content);
        Arrays.fill(content, TABLE_AT, content.length, (byte) 0);
        ByteBuffer elf = ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
        elf.put(0, "\177ELF\2\1".getBytes(UTF_8)).putLong(0x20, 64).putLong(0x28, TABLE_AT);
        elf.putChar(0x38, (char) 1).putChar(0x3c, (char) 5).putChar(0x3e, (char) 4);
        elf.putLong(64 + 0x08, 0).putLong(64 + 0x20, LOADED_BYTES);
        elf.put(SYMBOLS_AT + SYMBOL_BYTES, NAMES.getBytes(UTF_8));
        addSection(elf, 1, ".text", 1024, LOADED_BYTES - 1024);
        addSection(elf, 2, ".debug_info", LOADED_BYTES, DEBUG_BYTES);
        addSection(elf, 3, ".symtab", SYMBOLS_AT, SYMBOL_BYTES);
        addSection(elf, 4, ".shstrtab", SYMBOLS_AT + SYMBOL_BYTES, NAMES.length());
        return elf;
    }

    private static void addSection(ByteBuffer elf, int number, String name, int offset, int bytes) {
        int at = TABLE_AT + number * 64;
        elf.putInt(at, NAMES.indexOf(name))
                .putInt(at + 4, 1)
                .putLong(at + 0x18, offset)
                .putLong(at + 0x20, bytes);
    }
}
