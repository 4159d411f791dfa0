package org.compilebroker.probe;

/** Texts in the shape of {@code /proc/cpuinfo}, with each generation's flags built on the one before. */
final class Samples {
    static final String INTEL = "GenuineIntel";
    static final String AMD = "AuthenticAMD";

    static final String BASELINE = "fpu cx8 cmov mmx fxsr sse sse2";
    static final String V2 = BASELINE + " pni ssse3 cx16 sse4_1 sse4_2 popcnt lahf_lm";
    static final String V3 = V2 + " fma movbe xsave avx f16c abm bmi1 avx2 bmi2";
    static final String AVX512 = " avx512f avx512dq avx512cd avx512bw avx512vl";
    static final String HASWELL = V3 + " aes pclmulqdq rdrand fsgsbase xsaveopt";
    static final String BROADWELL = HASWELL + " rdseed adx";
    static final String SKYLAKE = BROADWELL + " clflushopt xsavec";
    static final String ZEN = SKYLAKE + " sse4a sha_ni clzero";

    static final String CORTEX_A72 = "fp asimd aes pmull sha1 sha2 crc32";
    static final String NEOVERSE_N1 = CORTEX_A72 + " atomics fphp asimdhp asimdrdm lrcpc dcpop asimddp";

    private Samples() {}

    static String x86(String vendor, String flags) {
        return """
                processor\t: 0
                vendor_id\t: %s
                cpu family\t: 6
                cpu MHz\t\t: 2400.000
                flags\t\t: %s
                vmx flags\t: vnmi ept
                power management:

                """.formatted(vendor, flags);
    }

    static String arm(String implementer, String part, String features) {
        return """
                processor\t: 0
                Features\t: %s
                CPU implementer\t: %s
                CPU architecture: 8
                CPU part\t: %s

                """.formatted(features, implementer, part);
    }

    static String power(String cpu) {
        return """
                processor\t: 0
                cpu\t\t: %s
                clock\t\t: 3000.000000MHz

                timebase\t: 512000000
                platform\t: PowerNV
                """.formatted(cpu);
    }

    static String riscv(String isa, String lastLine) {
        return """
                processor\t: 0
                hart\t\t: 1
                isa\t\t: %s
                mmu\t\t: sv39
                %s

                """.formatted(isa, lastLine);
    }
}
