package org.compilebroker.probe;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Names a CPU as Spack does.
 *
 * <p>The names, their descent and the features that tell them apart are facts from archspec 0.2.6
 * (https://github.com/archspec/archspec; Lawrence Livermore National Security, LLC and other Archspec Project
 * Developers; Apache-2.0 OR MIT). These tables differ in two ways. They ask for no flag that is not an instruction-set
 * feature. And they let {@code nocona} and {@code cannonlake} be chosen, which archspec lists but never picks on Linux.
 */
final class Microarchitectures {
    private static final String ANY = "";

    private final Map<String, Microarchitecture> byName = new LinkedHashMap<>();

    private Microarchitectures() {}

    /** The newest name that fits; at worst the family's own. */
    static String nameOf(Cpu cpu) {
        return switch (cpu.family()) {
            case X86_64 -> x86().choose(cpu);
            case AARCH64 -> arm().choose(cpu);
            case PPC64LE -> power().choose(cpu);
            case RISCV64 -> riscv(cpu.model());
        };
    }

    private static Microarchitectures x86() {
        String intel = "GenuineIntel";
        String amd = "AuthenticAMD";
        String avx512 = "avx512f avx512bw avx512cd avx512dq avx512vl";
        String avx512Extras = "avx512_bitalg avx512_vbmi2 avx512_vpopcntdq gfni";
        Microarchitectures table = new Microarchitectures();
        table.add("x86_64", ANY, "", "");
        table.add("x86_64_v2", ANY, "x86_64", "cx16 lahf_lm mmx popcnt sse sse2 sse4_1 sse4_2 ssse3");
        table.add("x86_64_v3", ANY, "x86_64_v2", "abm avx avx2 bmi1 bmi2 f16c fma movbe xsave");
        table.add("x86_64_v4", ANY, "x86_64_v3", avx512);

        table.add("nocona", intel, "x86_64", "mmx pni sse sse2");
        table.add("core2", intel, "nocona", "ssse3 -pni");
        table.add("nehalem", intel, "core2 x86_64_v2", "");
        table.add("westmere", intel, "nehalem", "aes pclmulqdq");
        table.add("sandybridge", intel, "westmere", "avx");
        table.add("ivybridge", intel, "sandybridge", "f16c rdrand");
        table.add("haswell", intel, "ivybridge x86_64_v3", "");
        table.add("broadwell", intel, "haswell", "adx rdseed");
        table.add("skylake", intel, "broadwell", "clflushopt xsavec xsaveopt");
        table.add("mic_knl", intel, "broadwell", "avx512cd avx512er avx512f avx512pf");
        table.add("skylake_avx512", intel, "skylake x86_64_v4", "clwb");
        table.add("cannonlake", intel, "skylake x86_64_v4", "avx512ifma avx512vbmi sha_ni");
        table.add("cascadelake", intel, "skylake_avx512", "avx512_vnni");
        table.add("icelake", intel, "cascadelake cannonlake", avx512Extras + " rdpid vaes vpclmulqdq");
        table.add(
                "sapphirerapids",
                intel,
                "icelake",
                "amx_bf16 amx_int8 amx_tile avx512_bf16 cldemote movdir64b movdiri serialize waitpkg");

        table.add("k10", amd, "x86_64", "3dnow 3dnowext abm cx16 mmx sse sse2 sse4a");
        table.add("bulldozer", amd, "x86_64_v2", "abm aes avx fma4 pclmulqdq sse4a xop xsave");
        table.add("piledriver", amd, "bulldozer", "bmi1 f16c fma tbm");
        table.add("steamroller", amd, "piledriver", "fsgsbase");
        table.add("excavator", amd, "steamroller x86_64_v3", "");
        table.add("zen", amd, "x86_64_v3", "aes clflushopt clzero fsgsbase pclmulqdq rdseed sse4a xsavec xsaveopt");
        table.add("zen2", amd, "zen", "clwb");
        table.add("zen3", amd, "zen2", "pku vaes vpclmulqdq");
        table.add("zen4", amd, "zen3 x86_64_v4", avx512Extras + " avx512_bf16 avx512_vnni avx512ifma avx512vbmi");
        table.add("zen5", amd, "zen4", "avx512_vp2intersect avx_vnni movdir64b movdiri");
        return table;
    }

    private static Microarchitectures arm() {
        // No flag proves a version of the architecture, so these only order the cores.
        String never = "none";
        String v81 = "asimd asimdrdm atomics crc32 fp sha1 sha2";
        String v84 = " asimdfhm dcpodp fcma flagm ilrcpc jscvt sha3 sha512 uscat";
        String v9 = "bf16 flagm2 frint i8mm sb sve sve2 svebf16 svei8mm" + v84;
        String ampere = "bf16 dit ecv flagm2 frint i8mm paca pacg rng sb" + v84;
        String apple = " aes asimddp asimdhp dcpop dit flagm2 fphp frint lrcpc paca pacg pmull sb";
        Microarchitectures table = new Microarchitectures();
        table.add("aarch64", ANY, "", "");
        table.add("armv8.1a", never, "aarch64", "");
        table.add("armv8.2a", never, "armv8.1a", "");
        table.add("armv8.3a", never, "armv8.2a", "");
        table.add("armv8.4a", never, "armv8.3a", "");
        table.add("armv8.5a", never, "armv8.4a", "");
        table.add("armv8.6a", never, "armv8.5a", "");
        table.add("armv9.0a", never, "armv8.5a", "");

        table.add("thunderx2", "0x43", "0x0af", "armv8.1a", v81 + " aes pmull");
        table.add("a64fx", "0x46", "0x001", "armv8.2a", v81 + " asimdhp dcpop fcma fphp sve");
        table.add("cortex_a72", "0x41", "0xd08", "aarch64", "aes asimd crc32 fp pmull sha1 sha2");
        table.add("neoverse_n1", "0x41", "0xd0c", "cortex_a72 armv8.2a", v81 + " asimddp asimdhp dcpop fphp lrcpc");
        table.add(
                "neoverse_v1",
                "0x41",
                "0xd40",
                "neoverse_n1 armv8.4a",
                "bf16 dgh dit i8mm rng sve svebf16 svei8mm" + v84);
        table.add("neoverse_v2", "0x41", "0xd4f", "neoverse_n1 armv9.0a", v9);
        table.add("neoverse_n2", "0x41", "0xd49", "neoverse_n1 armv9.0a", v9);
        table.add("ampere1", "0xc0", "0xac3", "neoverse_n1 armv8.6a", ampere);
        table.add("ampere1a", "0xc0", "0xac4", "neoverse_n1 armv8.6a", ampere + " sm3 sm4");
        table.add("m1", "0x61", "0x022", "armv8.4a", v81 + v84 + apple);
        table.add("m2", "0x61", "0x032", "m1 armv8.5a", "bf16 ecv i8mm");
        table.add("m3", "0x61", "m2 armv8.6a", "");
        table.add("m4", "0x61", "m3", "sme sme2");
        return table;
    }

    private static Microarchitectures power() {
        Microarchitectures table = new Microarchitectures();
        table.add("ppc64le", ANY, "", "");
        table.add("power8le", ANY, "ppc64le", "power8");
        table.add("power9le", ANY, "power8le", "power9");
        table.add("power10le", ANY, "power9le", "power10");
        return table;
    }

    private static String riscv(String core) {
        return switch (core) {
            case "sifive,u74-mc" -> "u74mc";
            case "spacemit,x60" -> "x60";
            default -> "riscv64";
        };
    }

    private void add(String name, String vendor, String parents, String features) {
        add(name, vendor, "", parents, features);
    }

    /** An entry needs its parents' features and its own, less any that is written {@code -feature}. */
    private void add(String name, String vendor, String model, String parents, String features) {
        Set<String> ancestors = new HashSet<>();
        Set<String> needed = new HashSet<>();
        for (String parentName : Words.of(parents)) {
            Microarchitecture parent = requireNonNull(byName.get(parentName), parentName);
            ancestors.add(parentName);
            ancestors.addAll(parent.ancestors());
            needed.addAll(parent.features());
        }
        for (String feature : Words.of(features)) {
            if (feature.startsWith("-")) {
                needed.remove(feature.substring(1));
            } else {
                needed.add(feature);
            }
        }
        byName.put(name, new Microarchitecture(name, vendor, model, ancestors, needed));
    }

    private String choose(Cpu cpu) {
        List<Microarchitecture> levels = new ArrayList<>();
        List<Microarchitecture> cores = new ArrayList<>();
        for (Microarchitecture candidate : byName.values()) {
            if (!candidate.runsOn(cpu)) {
                continue;
            }
            if (!cpu.model().isEmpty() && cpu.model().equals(candidate.model())) {
                return candidate.name();
            }
            (candidate.isGeneric() ? levels : cores).add(candidate);
        }
        // A core must build on the best level, or one feature that firmware hides would make a new CPU look ancient.
        Microarchitecture level = levels.get(levels.size() - 1);
        Microarchitecture newest = level;
        for (Microarchitecture core : cores) {
            if (core.ancestors().contains(level.name()) && core.isNewerThan(newest)) {
                newest = core;
            }
        }
        return newest.name();
    }
}
