package org.ferrule.internal.cuda;

import java.util.Arrays;
import org.ferrule.cuda.CUDA_POINTER_ATTRIBUTE_P2P_TOKENS;
import org.ferrule.cuda.CUmemAllocationHandleType;
import org.ferrule.cuda.CUmemFabricHandle;
import org.ferrule.internal.call.Call;

/** Values whose size depends on another argument. */
public final class Attributes {
    private Attributes() {}

    /** Returns room for any attribute of a pointer. The P2P tokens are the largest, and only their first is returned. */
    public static long room(Call call) {
        return call.out(CUDA_POINTER_ATTRIBUTE_P2P_TOKENS.SIZEOF);
    }

    /** Returns {@code count} pointers, each to room for any attribute. */
    public static long room(Call call, int count) {
        long pointers = call.out((long) Long.BYTES * count);
        for (long i = 0; i < count; i++) {
            call.putLong(pointers + Long.BYTES * i, room(call));
        }
        return pointers;
    }

    public static long[] read(Call call, long pointers, int count) {
        long[] values = new long[count];
        Arrays.setAll(values, i -> call.getLong(call.getLong(pointers + (long) Long.BYTES * i)));
        return values;
    }

    /** Returns the bytes of a handle that other processes can import. An unknown kind gets the most of any. */
    public static int shareableSize(int type) {
        return switch (type) {
            case CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR -> Integer.BYTES;
            case CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_WIN32,
                    CUmemAllocationHandleType.CU_MEM_HANDLE_TYPE_WIN32_KMT -> Long.BYTES;
            default -> CUmemFabricHandle.SIZEOF;
        };
    }
}
