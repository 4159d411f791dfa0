package org.compilebroker.probe;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * Calls C functions that are already in this process. That needs no search for a library, and finds {@code dlopen} in
 * libdl on an old glibc as well as in libc on a new one.
 */
final class NativeCalls {
    private static final @Nullable NativeLibrary PROCESS = openProcess();

    private NativeCalls() {}

    /** False if JNA's own library does not load, as from a noexec mount. Nothing else here may be called then. */
    static boolean available() {
        return PROCESS != null;
    }

    static int forInt(String name, Object... arguments) {
        return function(name).invokeInt(arguments);
    }

    static @Nullable Pointer forPointer(String name, Object... arguments) {
        return function(name).invokePointer(arguments);
    }

    private static Function function(String name) {
        if (PROCESS == null) {
            throw new IllegalStateException("cannot call " + name + " without JNA");
        }
        return PROCESS.getFunction(name);
    }

    private static @Nullable NativeLibrary openProcess() {
        try {
            return NativeLibrary.getProcess();
        } catch (RuntimeException | Error e) {
            // JNA throws a bare Error when it meets another version of its library.
            return null;
        }
    }
}
