package org.compilebroker.probe;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A node's NVIDIA GPUs.
 *
 * @param models each kind once, as in {@code NVIDIA H100 80GB HBM3 (9.0)} with its compute capability
 */
public record Gpus(List<String> models, String driver) {
    private static final String NVML = "libnvidia-ml.so.1";
    private static final int SUCCESS = 0;
    private static final int TEXT_BYTES = 256;

    /** Asks NVML, which needs no CUDA context. Empty if there is no driver, or no GPU that this job may use. */
    public static Optional<Gpus> ofThisNode() {
        return find(NVML);
    }

    static Optional<Gpus> find(String library) {
        // Asked first, because JNA's own search for a library that is missing is slow.
        if (!SharedLibraries.loads(library)) {
            return Optional.empty();
        }
        try {
            NativeLibrary nvml = NativeLibrary.getInstance(library);
            if (!call(nvml, "nvmlInit_v2")) {
                return Optional.empty();
            }
            try {
                return describe(nvml);
            } finally {
                call(nvml, "nvmlShutdown");
            }
        } catch (UnsatisfiedLinkError e) {
            return Optional.empty();
        }
    }

    private static Optional<Gpus> describe(NativeLibrary nvml) {
        IntByReference count = new IntByReference();
        SortedSet<String> models = new TreeSet<>();
        for (int i = call(nvml, "nvmlDeviceGetCount_v2", count) ? count.getValue() - 1 : -1; i >= 0; i--) {
            PointerByReference device = new PointerByReference();
            // A GPU that belongs to another job refuses.
            if (call(nvml, "nvmlDeviceGetHandleByIndex_v2", i, device)) {
                models.add(modelOf(nvml, device.getValue()));
            }
        }
        return models.isEmpty()
                ? Optional.empty()
                : Optional.of(new Gpus(List.copyOf(models), text(nvml, "nvmlSystemGetDriverVersion")));
    }

    private static String modelOf(NativeLibrary nvml, Pointer device) {
        IntByReference major = new IntByReference();
        IntByReference minor = new IntByReference();
        boolean known = call(nvml, "nvmlDeviceGetCudaComputeCapability", device, major, minor);
        String capability = known ? major.getValue() + "." + minor.getValue() : "unknown";
        return text(nvml, "nvmlDeviceGetName", device) + " (" + capability + ")";
    }

    private static String text(NativeLibrary nvml, String function, Object... leading) {
        byte[] buffer = new byte[TEXT_BYTES];
        List<Object> arguments = new ArrayList<>(Arrays.asList(leading));
        arguments.add(buffer);
        arguments.add(TEXT_BYTES);
        return call(nvml, function, arguments.toArray()) ? Native.toString(buffer) : "unknown";
    }

    private static boolean call(NativeLibrary nvml, String function, Object... arguments) {
        return nvml.getFunction(function).invokeInt(arguments) == SUCCESS;
    }
}
