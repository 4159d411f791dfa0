package org.compilebroker.probe;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.compilebroker.probe.Cpuid.EAX;
import static org.compilebroker.probe.Cpuid.EBX;
import static org.compilebroker.probe.Cpuid.ECX;
import static org.compilebroker.probe.Cpuid.EDX;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Set;

/** Turns CPUID's bits into the features that the CPU has and the OS has enabled. */
final class CpuidDecoder {
    private static final int EXTENDED_LEAVES = 0x8000_0000;
    private static final int FEATURE_LEAF = 7;
    private static final int AVX10_LEAF = 0x24;
    private static final int OSXSAVE = 1 << 27;

    private final Cpuid cpuid;
    private final int lastBasicLeaf;
    private final int lastExtendedLeaf;

    private CpuidDecoder(Cpuid cpuid) {
        this.cpuid = cpuid;
        lastBasicLeaf = cpuid.query(0, 0)[EAX];
        lastExtendedLeaf = cpuid.query(EXTENDED_LEAVES, 0)[EAX];
    }

    static Cpu decode(Cpuid cpuid) {
        CpuidDecoder decoder = new CpuidDecoder(cpuid);
        return new Cpu(Family.X86_64, decoder.vendor(), "", decoder.features());
    }

    private String vendor() {
        int[] registers = cpuid.query(0, 0);
        ByteBuffer name = ByteBuffer.wrap(new byte[12]).order(ByteOrder.LITTLE_ENDIAN);
        name.putInt(registers[EBX]).putInt(registers[EDX]).putInt(registers[ECX]);
        return new String(name.array(), US_ASCII).strip();
    }

    private Set<String> features() {
        int savedState = (read(1, 0, ECX) & OSXSAVE) == 0 ? 0 : cpuid.xcr0();
        Set<String> features = new HashSet<>();
        for (X86Features.Group group : X86Features.GROUPS) {
            if ((savedState & group.state()) == group.state()) {
                features.addAll(group.setIn(read(group.leaf(), group.subleaf(), group.register())));
            }
        }
        // AVX10 grows by version number instead of by bits.
        int avx10Version = features.contains("avx10") ? read(AVX10_LEAF, 0, EBX) & 0xff : 0;
        for (int version = 1; version <= avx10Version; version++) {
            features.add("avx10_" + version);
        }
        return features;
    }

    /** Zero for a leaf that the CPU lacks, where Intel's would repeat their last one. */
    private int read(int leaf, int subleaf, int register) {
        int lastLeaf = (leaf & EXTENDED_LEAVES) == 0 ? lastBasicLeaf : lastExtendedLeaf;
        if (Integer.compareUnsigned(leaf, lastLeaf) > 0) {
            return 0;
        }
        if (leaf == FEATURE_LEAF && subleaf > 0 && subleaf > cpuid.query(leaf, 0)[EAX]) {
            return 0;
        }
        return cpuid.query(leaf, subleaf)[register];
    }
}
