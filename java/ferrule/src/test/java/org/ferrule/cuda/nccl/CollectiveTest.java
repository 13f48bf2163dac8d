package org.ferrule.cuda.nccl;

import static org.ferrule.Backend.CUDA;
import static org.ferrule.cuda.nccl.NCCL.*;
import static org.ferrule.cuda.nccl.ncclDataType_t.ncclFloat32;
import static org.ferrule.cuda.nccl.ncclRedOp_t.ncclSum;
import static org.ferrule.cuda.nccl.ncclScalarResidence_t.ncclScalarDevice;
import static org.ferrule.cuda.nccl.ncclScalarResidence_t.ncclScalarHostImmediate;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUstream;
import org.ferrule.cuda.Libraries;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

/** NCCL takes one rank for each GPU, so these tests have one rank, and nothing travels between GPUs. */
class CollectiveTest {
    @OnEveryDevice(CUDA)
    @SuppressWarnings("try")
    void anAllReduceOfOneRankGivesItsOwnNumbers(Device device) {
        Libraries.assumeInstalled(NCCL::ncclGetVersion);
        CUdeviceptr mine = CUdeviceptr.of(device.upload(new float[] {1, 2, 3}));
        DeviceArray<float[]> results = device.allocate(float[].class, 6);
        CUdeviceptr sums = CUdeviceptr.of(results);
        CUstream stream = CUstream.of(device.queue());
        CU.cuCtxPushCurrent(CUcontext.of(device));
        ncclComm_t comm = ncclCommInitRankConfig(
                1, ncclGetUniqueId(), 0, NCCL_CONFIG_INITIALIZER().commName("test"));
        try (CommandQueue.Borrow borrow = device.queue().borrow(results);
                HostBuffer ten = HostBuffer.allocate(Float.BYTES)) {
            assertEquals(1, ncclCommCount(comm));
            ncclAllReduce(mine, sums, 3, ncclFloat32, ncclSum, comm, stream);
            // A plain sum of one rank is a copy. This one multiplies first, so a kernel has to run.
            ten.putFloat(0, 10);
            int tenfold = ncclRedOpCreatePreMulSum(ten, ncclFloat32, ncclScalarHostImmediate, comm);
            ncclAllReduce(mine, sums.plus(3 * Float.BYTES), 3, ncclFloat32, tenfold, comm, stream);
            ncclRedOpDestroy(tenfold, comm);
        } finally {
            device.queue().finish();
            ncclCommDestroy(comm);
            CU.cuCtxPopCurrent();
        }
        assertArrayEquals(new float[] {1, 2, 3, 10, 20, 30}, results.download());
    }

    @Test
    void whatNcclWouldMisreadIsRefused() {
        ncclUniqueId id = ncclUniqueId.create();
        ncclComm_t none = new ncclComm_t(0);
        assertRefused(
                () -> ncclCommInitRankConfig(1, id, 0, ncclConfig_t.create()),
                "blocking is 0",
                "NCCL_CONFIG_INITIALIZER");
        assertRefused(
                () -> ncclRedOpCreatePreMulSum(new CUdeviceptr(8), ncclFloat32, ncclScalarHostImmediate, none),
                "needs ncclScalarDevice");
        try (HostBuffer two = HostBuffer.allocate(2)) {
            assertRefused(
                    () -> ncclRedOpCreatePreMulSum(two, ncclFloat32, ncclScalarDevice, none),
                    "needs ncclScalarHostImmediate");
            assertRefused(
                    () -> ncclRedOpCreatePreMulSum(two, ncclFloat32, ncclScalarHostImmediate, none),
                    "has 2 bytes",
                    "needs 4");
        }
    }

    @Test
    void aSplitWithinAGroupIsRefused() {
        Libraries.assumeInstalled(NCCL::ncclGetVersion);
        ncclGroupStart();
        assertFails(
                IllegalStateException.class,
                () -> ncclCommSplit(new ncclComm_t(0), 0, 0, null),
                "only at ncclGroupEnd");
        ncclGroupEnd();
    }
}
