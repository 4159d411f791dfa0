package org.compilebroker.probe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Pointer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The version of the C library that this process runs on. */
final class Glibc {
    private static final Path MAPPINGS = Path.of("/proc/self/maps");
    /** As in {@code GNU C Library (GNU libc) stable release version 2.17, by Roland McGrath et al.} */
    private static final String BANNER = " release version ";

    private Glibc() {}

    /** Such as {@code 2.36}. */
    static String version() throws IOException {
        if (!NativeCalls.available()) {
            return versionMappedIn(MAPPINGS);
        }
        try {
            Pointer version = NativeCalls.forPointer("gnu_get_libc_version");
            return version == null ? versionMappedIn(MAPPINGS) : version.getString(0);
        } catch (UnsatisfiedLinkError e) {
            throw new IOException("this node's C library is not glibc, the only one that is supported", e);
        }
    }

    /** The same answer with no native call, from the banner in the library's file. */
    static String versionMappedIn(Path mappings) throws IOException {
        for (String mapping : new String(Files.readAllBytes(mappings), ISO_8859_1).split("\n")) {
            String name = mapping.substring(mapping.lastIndexOf('/') + 1);
            if (name.equals("libc.so.6") || (name.startsWith("libc-2.") && name.endsWith(".so"))) {
                return versionInBanner(Path.of(mapping.substring(mapping.indexOf('/'))));
            }
        }
        throw new IOException("cannot tell the C library's version: " + mappings + " lists no glibc");
    }

    private static String versionInBanner(Path library) throws IOException {
        String content = new String(Files.readAllBytes(library), ISO_8859_1);
        int banner = content.indexOf(BANNER);
        if (banner < 0) {
            throw new IOException("cannot tell the C library's version: " + library + " does not state it");
        }
        int start = banner + BANNER.length();
        int end = start;
        while (end < content.length() && "0123456789.".indexOf(content.charAt(end)) >= 0) {
            end++;
        }
        // Newer banners end the sentence right after the number.
        return content.substring(start, content.charAt(end - 1) == '.' ? end - 1 : end);
    }
}
