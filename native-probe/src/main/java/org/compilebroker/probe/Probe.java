package org.compilebroker.probe;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.compilebroker.key.Architecture;

/** Finds the architecture of a node. Mitigation, power and hypervisor flags never change the answer. */
public final class Probe {
    private static final Path CPUINFO = Path.of("/proc/cpuinfo");
    private static final Path ABI_SETTINGS = Path.of("/proc/sys/abi");

    private Probe() {}

    /**
     * This node's architecture. On x86-64 the CPU itself is asked, as a compiler asks it, so the answer holds under an
     * emulator too; elsewhere, or where native calls are refused, it comes from {@code /proc/cpuinfo}.
     *
     * @throws IOException if the CPU's family is not supported, or the CPU or the C library cannot be identified
     */
    public static Architecture architecture() throws IOException {
        return describe(thisCpu());
    }

    /** Loads the native calls, which is most of the time that {@link #architecture()} takes. */
    public static void load() {
        var unused = SharedLibraries.loads("libc.so.6");
    }

    /**
     * The architecture of the CPU in a saved {@code /proc/cpuinfo}, with this node's C library. Where the processors
     * differ, only the features that all of them have count.
     *
     * @throws IOException naming the file and the cause, if it cannot be read or is no cpuinfo
     */
    public static Architecture architecture(Path cpuinfo) throws IOException {
        return describe(Cpuinfo.read(cpuinfo));
    }

    private static Cpu thisCpu() throws IOException {
        Family family = Family.ofJvm(System.getProperty("os.arch"));
        if (family == Family.X86_64) {
            Optional<Cpu> asked = CpuidPage.askThisCpu();
            if (asked.isPresent()) {
                return asked.get();
            }
        }
        Cpu cpu = Cpuinfo.read(CPUINFO);
        if (cpu.family() != family) {
            throw new IOException(CPUINFO + " describes " + cpu.family().label() + ", but Java runs on "
                    + family.label() + ", probably in an emulator");
        }
        return family == Family.AARCH64 ? ArmFeatures.withVectorLengths(cpu, ABI_SETTINGS) : cpu;
    }

    private static Architecture describe(Cpu cpu) throws IOException {
        return Architecture.of(
                cpu.family().triple(), "glibc " + Glibc.version(), Microarchitectures.nameOf(cpu), cpu.features());
    }
}
