package org.ferrule.internal.cuda;

import java.nio.charset.StandardCharsets;
import org.ferrule.internal.call.Call;
import org.ferrule.internal.jni.NativeProgram;

/** Copies a module's code for the driver, which takes no length with it. */
public final class Images {
    /** Enough zeros to end PTX, and for the driver to look for a header in what is too short to have one. */
    private static final int PADDING = 64;

    private Images() {}

    public static long copy(Call call, String ptx) {
        return copy(call, ptx.getBytes(StandardCharsets.UTF_8));
    }

    /** Refuses a cubin or a fatbin that is cut short. */
    public static long copy(Call call, byte[] image) {
        long address = call.out((long) image.length + PADDING);
        call.putArray(address, image);
        NativeProgram.checkWhole(address, image.length);
        return address;
    }
}
