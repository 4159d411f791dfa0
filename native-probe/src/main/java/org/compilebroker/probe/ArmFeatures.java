package org.compilebroker.probe;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The AArch64 features that can shape compiled code. Left out are the kernel's services ({@code evtstrm}, {@code
 * cpuid}) and mitigations ({@code ssbs}, {@code bti}, {@code gcs}). Pointer authentication and {@code sb} stay, because
 * compilers emit instructions for them that other CPUs reject.
 */
final class ArmFeatures {
    private static final FeatureFilter FILTER = new FeatureFilter(
            Set.copyOf(Words.of("""
                    aes afp atomics bf16 cmpbr crc32 cssc dcpodp dcpop dgh dit ebf16 ecv faminmax fcma flagm flagm2
                    frint hbc i8mm ilrcpc jscvt mops paca pacg pmull poe rng rpres rprfm sb sm3 sm4 uscat wfxt
                    """)),
            // Whole lines of extensions, so that their next members count too.
            Words.of("asimd f16 f8 fp lrcpc ls64 lse lsfe lut mte sha1 sha2 sha3 sha5 sme sve"));

    private ArmFeatures() {}

    /** The instruction-set features among the kernel's hardware capabilities. */
    static Set<String> among(List<String> capabilities) {
        return FILTER.keep(capabilities);
    }

    /**
     * Adds a feature such as {@code sve_vl256} for the vector length that a new process gets. Code may be compiled for
     * one length, and then computes wrong results with another.
     *
     * @param abiSettings the kernel's {@code /proc/sys/abi}; a length that a sandbox hides is left out
     */
    static Cpu withVectorLengths(Cpu cpu, Path abiSettings) throws IOException {
        Set<String> features = new HashSet<>(cpu.features());
        for (String extension : List.of("sve", "sme")) {
            Path setting = abiSettings.resolve(extension + "_default_vector_length");
            if (features.contains(extension) && Files.isReadable(setting)) {
                features.add(extension + "_vl" + Byte.SIZE * lengthInBytes(setting));
            }
        }
        return cpu.withFeatures(features);
    }

    private static int lengthInBytes(Path setting) throws IOException {
        // A sysctl answers only its first read, and Files.readString would spend that on one byte.
        String text = String.join("", Files.readAllLines(setting)).strip();
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw new IOException(setting + " holds no vector length: '" + text + "'", e);
        }
    }
}
