package org.ferrule.cuda.cusparse;

import org.ferrule.internal.call.Call;

/** Tells cuSPARSE whether the numbers that it takes by their address are on the host or on the device. */
final class Scalars {
    private Scalars() {}

    static void onHost(Call call, cusparseHandle_t handle) {
        useMode(call, handle, cusparsePointerMode_t.CUSPARSE_POINTER_MODE_HOST);
    }

    static void onDevice(Call call, cusparseHandle_t handle) {
        useMode(call, handle, cusparsePointerMode_t.CUSPARSE_POINTER_MODE_DEVICE);
    }

    /** In the wrong mode cuSPARSE would read the device's address on the host. The handle's own mode is put back. */
    private static void useMode(Call call, cusparseHandle_t handle, int mode) {
        int own = CUSPARSE.cusparseGetPointerMode(handle);
        if (own != mode) {
            CUSPARSE.cusparseSetPointerMode(handle, mode);
            call.atEnd(() -> CUSPARSE.cusparseSetPointerMode(handle, own));
        }
    }
}
