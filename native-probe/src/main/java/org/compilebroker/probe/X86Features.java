package org.compilebroker.probe;

import static org.compilebroker.probe.Cpuid.EAX;
import static org.compilebroker.probe.Cpuid.EBX;
import static org.compilebroker.probe.Cpuid.ECX;
import static org.compilebroker.probe.Cpuid.EDX;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The x86-64 features that can shape compiled code, in the kernel's spelling, and where CPUID reports them.
 *
 * <p>The table lists what counts, not what is ignored, because every kernel brings new mitigation flags. It holds what
 * GCC and LLVM detect for {@code -march=native}, except shadow stacks, which are a mitigation.
 */
final class X86Features {
    // The bits of XCR0 for the registers that the OS must save before a feature can be used.
    private static final int ALWAYS = 0;
    private static final int XSAVE = 0x1;
    private static final int AVX = 0x6;
    private static final int MPX = 0x18;
    private static final int AVX512 = AVX | 0xe0;
    private static final int AMX = 0x6_0000;
    private static final int APX = 0x8_0000;

    static final List<Group> GROUPS = List.of(
            group(1, 0, EDX, ALWAYS, "0:fpu 8:cx8 15:cmov 19:clflush 23:mmx 24:fxsr 25:sse 26:sse2"),
            group(1, 0, ECX, ALWAYS, "0:pni 1:pclmulqdq 9:ssse3 13:cx16 19:sse4_1 20:sse4_2 22:movbe 23:popcnt"),
            group(1, 0, ECX, ALWAYS, "25:aes 30:rdrand"),
            group(1, 0, ECX, XSAVE, "26:xsave"),
            group(1, 0, ECX, AVX, "12:fma 28:avx 29:f16c"),
            group(7, 0, EBX, ALWAYS, "0:fsgsbase 2:sgx 3:bmi1 4:hle 8:bmi2 10:invpcid 11:rtm 18:rdseed 19:adx"),
            group(7, 0, EBX, ALWAYS, "23:clflushopt 24:clwb 29:sha_ni"),
            group(7, 0, EBX, AVX, "5:avx2"),
            group(7, 0, EBX, MPX, "14:mpx"),
            group(7, 0, EBX, AVX512, "16:avx512f 17:avx512dq 21:avx512ifma 26:avx512pf 27:avx512er 28:avx512cd"),
            group(7, 0, EBX, AVX512, "30:avx512bw 31:avx512vl"),
            group(7, 0, ECX, ALWAYS, "0:prefetchwt1 3:pku 4:ospke 5:waitpkg 8:gfni 22:rdpid 23:keylocker"),
            group(7, 0, ECX, ALWAYS, "25:cldemote 27:movdiri 28:movdir64b 29:enqcmd"),
            group(7, 0, ECX, AVX, "9:vaes 10:vpclmulqdq"),
            group(7, 0, ECX, AVX512, "1:avx512vbmi 6:avx512_vbmi2 11:avx512_vnni 12:avx512_bitalg"),
            group(7, 0, ECX, AVX512, "14:avx512_vpopcntdq"),
            group(7, 0, EDX, ALWAYS, "5:uintr 14:serialize 16:tsxldtrk 18:pconfig"),
            group(7, 0, EDX, AVX512, "2:avx512_4vnniw 3:avx512_4fmaps 8:avx512_vp2intersect 23:avx512_fp16"),
            group(7, 0, EDX, AMX, "22:amx_bf16 24:amx_tile 25:amx_int8"),
            group(7, 1, EAX, ALWAYS, "3:rao_int 7:cmpccxadd 22:hreset 31:movrs"),
            group(7, 1, EAX, AVX, "0:sha512 1:sm3 2:sm4 4:avx_vnni 23:avx_ifma"),
            group(7, 1, EAX, AVX512, "5:avx512_bf16"),
            group(7, 1, EAX, AMX, "21:amx_fp16"),
            group(7, 1, EDX, ALWAYS, "14:prefetchiti 15:user_msr"),
            group(7, 1, EDX, AVX, "4:avx_vnni_int8 5:avx_ne_convert 10:avx_vnni_int16"),
            group(7, 1, EDX, AVX512, "19:avx10"),
            group(7, 1, EDX, AMX, "8:amx_complex"),
            group(7, 1, EDX, APX, "21:apx"),
            group(0xd, 1, EAX, XSAVE, "0:xsaveopt 1:xsavec 2:xgetbv1 3:xsaves"),
            group(0x14, 0, EBX, ALWAYS, "4:ptwrite"),
            group(0x19, 0, EBX, ALWAYS, "0:aeskle 2:widekl"),
            group(0x1e, 1, EAX, AMX, "4:amx_fp8 5:amx_transpose 6:amx_tf32 7:amx_avx512 8:amx_movrs"),
            group(0x29, 0, EBX, APX, "0:apx_nci_ndd_nf"),
            group(0x8000_0001, 0, ECX, ALWAYS, "0:lahf_lm 5:abm 6:sse4a 7:misalignsse 8:3dnowprefetch 15:lwp"),
            group(0x8000_0001, 0, ECX, ALWAYS, "21:tbm 29:mwaitx"),
            group(0x8000_0001, 0, ECX, AVX, "11:xop 16:fma4"),
            group(0x8000_0001, 0, EDX, ALWAYS, "22:mmxext 27:rdtscp 30:3dnowext 31:3dnow"),
            group(0x8000_0008, 0, EBX, ALWAYS, "0:clzero 4:rdpru 9:wbnoinvd"),
            group(0x8000_0021, 0, EAX, ALWAYS, "20:prefetchi"),
            group(0x8000_0021, 0, EAX, AVX512, "23:avx512_bmm"));

    /** A flag that starts like this is an extension, even if it is newer than the table. */
    private static final FeatureFilter FILTER = new FeatureFilter(names(), List.of("avx", "amx", "apx", "sse"));

    private X86Features() {}

    /** The instruction-set features among the kernel's flags. */
    static Set<String> among(List<String> flags) {
        return FILTER.keep(flags);
    }

    /** Features that CPUID reports in one register, and that need the same saved {@code state}. */
    record Group(int leaf, int subleaf, int register, int state, Map<Integer, String> nameByBit) {
        List<String> setIn(int value) {
            List<String> names = new ArrayList<>();
            for (Map.Entry<Integer, String> feature : nameByBit.entrySet()) {
                if ((value & (1 << feature.getKey())) != 0) {
                    names.add(feature.getValue());
                }
            }
            return names;
        }
    }

    private static Group group(int leaf, int subleaf, int register, int state, String bits) {
        Map<Integer, String> nameByBit = new HashMap<>();
        for (String bit : Words.of(bits)) {
            int colon = bit.indexOf(':');
            nameByBit.put(Integer.parseInt(bit, 0, colon, 10), bit.substring(colon + 1));
        }
        return new Group(leaf, subleaf, register, state, nameByBit);
    }

    private static Set<String> names() {
        Set<String> names = new HashSet<>();
        for (Group group : GROUPS) {
            names.addAll(group.nameByBit().values());
        }
        return names;
    }
}
