package org.ferrule.internal.cuda;

import java.util.Arrays;
import java.util.List;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUgraphConditionalHandle;
import org.ferrule.cuda.CUresult;
import org.ferrule.cuda.CUsurfObject;
import org.ferrule.cuda.CUtexObject;
import org.ferrule.error.UnavailableException;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.host.HostAccess;
import org.ferrule.internal.jni.Element;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.Struct;
import org.jspecify.annotations.Nullable;

/**
 * A kernel's arguments, as the array of pointers that CUDA takes. The driver reads as many as the kernel has, each with
 * the size that the kernel gives it, so both are checked where the driver tells them: from CUDA 12.4.
 */
public final class KernelParams {
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Signature(long function, int[] sizes) {}

    /**
     * By a hash of the function's address. An unloaded function's address may be used again, so a mismatch asks the
     * driver anew. Threads race for entries, which are immutable.
     */
    private static final @Nullable Signature[] KNOWN = new Signature[256];

    private static volatile boolean driverTells = true;

    private KernelParams() {}

    public static long pass(Call call, long function, Object[] values) {
        long pointers = call.out((long) Long.BYTES * values.length);
        int[] known = known(function);
        boolean matches = known != null && known.length == values.length;
        for (int i = 0; i < values.length; i++) {
            Object value = values[i];
            int size = sizeOf(value, i);
            matches = matches && known != null && known[i] == size;
            call.putLong(pointers + (long) Long.BYTES * i, addressOf(call, value));
        }
        if (!matches) {
            int[] sizes = new int[values.length];
            Arrays.setAll(sizes, i -> sizeOf(values[i], i));
            compare(function, sizes);
        }
        return pointers;
    }

    /** Returns memory for a struct's member: the pointers, a zero, the sizes, and then the values. */
    public static @Nullable HostBuffer pack(@Nullable List<?> list) {
        if (list == null) {
            return null;
        }
        Object[] values = list.toArray();
        long[] starts = new long[values.length + 1];
        starts[0] = 2L * Long.BYTES * (values.length + 1);
        for (int i = 0; i < values.length; i++) {
            starts[i + 1] = (starts[i] + sizeOf(values[i], i) + 15) & -16;
        }
        HostBuffer packed = HostAccess.get().collected(starts[values.length]);
        for (int i = 0; i < values.length; i++) {
            int size = sizeOf(values[i], i);
            packed.putLong((long) Long.BYTES * i, packed.address() + starts[i]);
            packed.putLong(Long.BYTES * (values.length + 1L + i), size);
            if (values[i] instanceof Struct<?> struct) {
                HostAccess.get().bufferOf(struct).copyTo(packed.slice(starts[i], starts[i] + size));
            } else if (values[i] instanceof byte[] bytes) {
                packed.put(starts[i], bytes);
            } else {
                packed.putLong(starts[i], bitsOf(values[i]));
            }
        }
        return packed;
    }

    /** Checks what {@link #pack} made. It has all the bytes that it needs, so this returns 0. */
    public static long check(long function, @Nullable HostBuffer packed) {
        if (packed != null && function != 0) {
            int count = 0;
            while (packed.getLong((long) Long.BYTES * count) != 0) {
                count++;
            }
            int[] sizes = new int[count];
            Arrays.setAll(sizes, i -> packed.getInt(Long.BYTES * (sizes.length + 1L + i)));
            if (!Arrays.equals(sizes, known(function))) {
                compare(function, sizes);
            }
        }
        return 0;
    }

    private static int sizeOf(@Nullable Object value, int index) {
        Element element = Element.ofValue(value);
        if (element != null) {
            return element.size();
        } else if (value instanceof CUdeviceptr
                || value instanceof CUtexObject
                || value instanceof CUsurfObject
                || value instanceof CUgraphConditionalHandle) {
            return Long.BYTES;
        } else if (value instanceof Struct<?> struct) {
            return struct.sizeof();
        } else if (value instanceof byte[] bytes) {
            return bytes.length;
        } else if (value == null) {
            throw new NullPointerException(
                    "kernelParams[" + index + "] is null. A null pointer is new CUdeviceptr(0).");
        }
        throw new IllegalArgumentException(
                "kernelParams[" + index + "] is a " + value.getClass().getTypeName()
                        + ". Pass a number, a CUdeviceptr such as CUdeviceptr.of(array), a texture or surface object, or a"
                        + " struct or byte[] by value.");
    }

    private static long addressOf(Call call, Object value) {
        if (value instanceof Struct<?> struct) {
            return call.struct(struct, false);
        }
        return value instanceof byte[] bytes ? call.array("kernelParams", bytes, 0) : call.value(bitsOf(value));
    }

    private static long bitsOf(Object value) {
        Element element = Element.ofValue(value);
        if (element != null) {
            return element.bits(value);
        } else if (value instanceof CUdeviceptr pointer) {
            return pointer.address();
        } else if (value instanceof CUtexObject texture) {
            return texture.address();
        }
        return value instanceof CUsurfObject surface ? surface.address() : ((CUgraphConditionalHandle) value).address();
    }

    /** Asks the driver for the sizes of a kernel's parameters. Returns null if it does not tell. */
    public static int @Nullable [] learn(long function) {
        int[] sizes = driverTells && function != 0 ? ask(function) : null;
        if (sizes != null) {
            KNOWN[slotOf(function)] = new Signature(function, sizes);
        }
        return sizes;
    }

    /** Returns what was last learnt of the function at this address. */
    public static int @Nullable [] known(long function) {
        Signature signature = KNOWN[slotOf(function)];
        return signature != null && signature.function == function ? signature.sizes : null;
    }

    private static int slotOf(long function) {
        return (int) ((function * 0x9E3779B97F4A7C15L) >>> 56);
    }

    private static void compare(long function, int[] given) {
        int[] sizes = learn(function);
        if (sizes != null && !Arrays.equals(sizes, given)) {
            throw new IllegalArgumentException(
                    "The kernel's parameters have " + Arrays.toString(sizes) + " bytes, but the arguments have "
                            + Arrays.toString(given) + ". In Java, 1.0 has 8 and 1.0f has 4.");
        }
    }

    /** Returns null if the driver does not know the handle, which the launch will then report. */
    private static int @Nullable [] ask(long function) {
        try (Call call = Call.begin("cuFuncGetParamInfo")) {
            long offset = call.out(Long.BYTES);
            long size = call.out(Long.BYTES);
            // A launch also takes a CUkernel in place of a function.
            boolean isKernel = CU.ncuFuncGetParamInfo(function, 0, offset, size) == CUresult.CUDA_ERROR_INVALID_HANDLE;
            int[] sizes = {};
            while (true) {
                int status = isKernel
                        ? CU.ncuKernelGetParamInfo(function, sizes.length, offset, size)
                        : CU.ncuFuncGetParamInfo(function, sizes.length, offset, size);
                if (status != 0) {
                    return status == CUresult.CUDA_ERROR_INVALID_VALUE ? sizes : null;
                }
                sizes = Arrays.copyOf(sizes, sizes.length + 1);
                sizes[sizes.length - 1] = call.getInt(size);
            }
        } catch (UnavailableException e) {
            driverTells = false;
            return null;
        }
    }
}
