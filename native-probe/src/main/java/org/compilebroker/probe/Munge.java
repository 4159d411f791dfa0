package org.compilebroker.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** This host's MUNGE daemon, which vouches for a process's uid to every host that shares its key. */
public final class Munge {
    /** Names a daemon's socket other than the one that libmunge was built for. */
    public static final String SOCKET_VARIABLE = "MUNGE_SOCKET";

    private static final int SUCCESS = 0;
    private static final int OPTION_SOCKET = 8;

    /** From this status on, the fault is the credential's and not the daemon's. */
    private static final int BAD_CREDENTIAL = 8;

    public sealed interface Verdict {}

    public record Genuine(long uid, String payload) implements Verdict {}

    /** Forged, damaged, expired or seen before. */
    public record Refused(String reason) implements Verdict {}

    private interface LibMunge extends Library {
        @Nullable
        Pointer munge_ctx_create();

        void munge_ctx_destroy(Pointer context);

        int munge_ctx_set(Pointer context, int option, Object... value);

        int munge_encode(PointerByReference credential, Pointer context, byte[] payload, int length);

        int munge_decode(
                String credential,
                Pointer context,
                PointerByReference payload,
                IntByReference length,
                IntByReference uid,
                IntByReference gid);

        String munge_strerror(int status);
    }

    private final LibMunge library;
    private final String socket;

    private Munge(LibMunge library, String socket) {
        this.library = library;
        this.socket = socket;
    }

    /** Uses the socket that {@link #SOCKET_VARIABLE} names, or else the usual one. */
    public static Munge load() throws IOException {
        return load(System.getenv().getOrDefault(SOCKET_VARIABLE, ""));
    }

    /** @param socket empty for the usual one */
    public static Munge load(String socket) throws IOException {
        if (!NativeCalls.available()) {
            throw new IOException("native libraries cannot be loaded from this installation");
        }
        try {
            return new Munge(Native.load("libmunge.so.2", LibMunge.class), socket);
        } catch (UnsatisfiedLinkError e) {
            throw new IOException("libmunge.so.2 is not installed", e);
        }
    }

    /** A credential of this process's uid. Each daemon accepts it once, within minutes. */
    public String encode(String payload) throws IOException {
        byte[] bytes = payload.getBytes(UTF_8);
        PointerByReference credential = new PointerByReference();
        Pointer context = newContext();
        try {
            int status = library.munge_encode(credential, context, bytes, bytes.length);
            if (status != SUCCESS) {
                throw daemonFault(status);
            }
            return credential.getValue().getString(0);
        } finally {
            Native.free(Pointer.nativeValue(credential.getValue()));
            library.munge_ctx_destroy(context);
        }
    }

    /** @throws IOException if the daemon gives no verdict */
    public Verdict decode(String credential) throws IOException {
        if (credential.isEmpty() || credential.indexOf('\0') >= 0) {
            return new Refused("it is no credential");
        }
        PointerByReference payload = new PointerByReference();
        IntByReference length = new IntByReference();
        IntByReference uid = new IntByReference();
        Pointer context = newContext();
        try {
            // A replayed or expired credential fills in the uid and the payload too. Only the status tells.
            int status = library.munge_decode(credential, context, payload, length, uid, new IntByReference());
            if (status >= BAD_CREDENTIAL) {
                return new Refused(library.munge_strerror(status));
            }
            if (status != SUCCESS) {
                throw daemonFault(status);
            }
            byte[] bytes =
                    length.getValue() == 0 ? new byte[0] : payload.getValue().getByteArray(0, length.getValue());
            return new Genuine(Integer.toUnsignedLong(uid.getValue()), new String(bytes, UTF_8));
        } finally {
            Native.free(Pointer.nativeValue(payload.getValue()));
            library.munge_ctx_destroy(context);
        }
    }

    private Pointer newContext() throws IOException {
        Pointer context = library.munge_ctx_create();
        if (context == null) {
            throw new IOException("libmunge is out of memory");
        }
        int status = socket.isEmpty() ? SUCCESS : library.munge_ctx_set(context, OPTION_SOCKET, socket);
        if (status != SUCCESS) {
            library.munge_ctx_destroy(context);
            throw daemonFault(status);
        }
        return context;
    }

    private IOException daemonFault(int status) {
        return new IOException("munged does not answer: " + library.munge_strerror(status));
    }
}
