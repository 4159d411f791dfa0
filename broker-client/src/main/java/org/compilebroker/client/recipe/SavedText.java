package org.compilebroker.client.recipe;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.CharConversionException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;

/** The text of a file that people edit, without what their editor, or the page they copied it from, has added. */
public final class SavedText {
    private static final String FENCE = "```";

    private SavedText() {}

    /**
     * Every line keeps its number, and ends in a plain newline.
     *
     * @throws CharConversionException naming the line, unless it is UTF-8, or UTF-16 with a byte order mark
     */
    public static String decode(byte[] bytes) throws CharConversionException {
        // Neither byte of a UTF-16 byte order mark occurs in UTF-8.
        boolean utf16 = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
        CharBuffer characters = CharBuffer.allocate(bytes.length);
        boolean undecodable = (utf16 ? UTF_16 : UTF_8)
                .newDecoder()
                .decode(ByteBuffer.wrap(bytes), characters, true)
                .isError();
        String text = characters.flip().toString().replace("\r\n", "\n").replace('\r', '\n');
        int nul = text.indexOf('\0');
        if (undecodable || nul >= 0) {
            throw new CharConversionException(
                    "line " + lineAt(text, nul >= 0 ? nul : text.length()) + " is not UTF-8 text");
        }
        return withoutFence(text.startsWith("\uFEFF") ? text.substring(1) : text);
    }

    /** Markdown's, around the whole text. */
    private static String withoutFence(String text) {
        if (!text.stripLeading().startsWith(FENCE) || !text.stripTrailing().endsWith("\n" + FENCE)) {
            return text;
        }
        int opening = text.indexOf(FENCE);
        int closing = text.lastIndexOf(FENCE);
        return text.substring(0, opening)
                + (opening == closing ? "" : text.substring(text.indexOf('\n', opening), closing));
    }

    static int lineAt(String text, int index) {
        int line = 1;
        for (int i = 0; i < index; i++) {
            line += text.charAt(i) == '\n' ? 1 : 0;
        }
        return line;
    }
}
