package org.compilebroker.probe;

import com.sun.jna.Function;
import com.sun.jna.Pointer;
import java.util.HexFormat;
import java.util.Optional;

/** Runs CPUID and XGETBV from a page of machine code, so that the project needs no C compiler. */
final class CpuidPage implements Cpuid {
    /** {@code void cpuid(int leaf, int subleaf, int registers[4])}. */
    private static final String CPUID = "f30f1efa" // endbr64
            + "53" // push rbx
            + "4989d0" // mov r8, rdx
            + "89f8" // mov eax, edi
            + "89f1" // mov ecx, esi
            + "0fa2" // cpuid
            + "418900" // mov [r8], eax
            + "41895804" // mov [r8 + 4], ebx
            + "41894808" // mov [r8 + 8], ecx
            + "4189500c" // mov [r8 + 12], edx
            + "5b" // pop rbx
            + "c3"; // ret

    /** {@code int xcr0(void)}. */
    private static final String XGETBV = "f30f1efa" // endbr64
            + "31c9" // xor ecx, ecx
            + "0f01d0" // xgetbv
            + "c3"; // ret

    private static final long PAGE_BYTES = 4096;
    private static final int READ_WRITE = 0x1 | 0x2;
    private static final int READ_EXECUTE = 0x1 | 0x4;
    private static final int PRIVATE_ANONYMOUS = 0x02 | 0x20;
    private static final long MAP_FAILED = -1;

    private final Function cpuid;
    private final Function xgetbv;

    private CpuidPage(Pointer page) {
        cpuid = Function.getFunction(page);
        xgetbv = Function.getFunction(page.share(CPUID.length() / 2));
    }

    /** Empty if JNA does not load, or if the system refuses an executable page, as SELinux may. */
    static Optional<Cpu> askThisCpu() {
        if (!NativeCalls.available()) {
            return Optional.empty();
        }
        Pointer page = NativeCalls.forPointer("mmap", 0L, PAGE_BYTES, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0L);
        if (page == null || Pointer.nativeValue(page) == MAP_FAILED) {
            return Optional.empty();
        }
        try {
            byte[] code = HexFormat.of().parseHex(CPUID + XGETBV);
            page.write(0, code, 0, code.length);
            if (NativeCalls.forInt("mprotect", page, PAGE_BYTES, READ_EXECUTE) != 0) {
                return Optional.empty();
            }
            return Optional.of(CpuidDecoder.decode(new CpuidPage(page)));
        } finally {
            NativeCalls.forInt("munmap", page, PAGE_BYTES);
        }
    }

    @Override
    public int[] query(int leaf, int subleaf) {
        int[] registers = new int[4];
        cpuid.invokeVoid(new Object[] {leaf, subleaf, registers});
        return registers;
    }

    @Override
    public int xcr0() {
        return xgetbv.invokeInt(new Object[0]);
    }
}
