package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.OnEveryDevice;

/** Streams, events and host functions. */
class StreamTest {
    @OnEveryDevice(Backend.CUDA)
    void aStreamHasItsProperties(Device device) {
        try (Cu cu = new Cu(device)) {
            int[] highest = {0};
            cuCtxGetStreamPriorityRange(null, highest);
            CUstream urgent = cu.own(cuStreamCreateWithPriority(0, highest[0]), CU::cuStreamDestroy);
            assertEquals(List.of(highest[0], 0), List.of(cuStreamGetPriority(urgent), cuStreamGetFlags(urgent)));
            assertEquals(cu.context, cuStreamGetCtx(urgent));
            assertNotEquals(cuStreamGetId(urgent), cuStreamGetId(CU_STREAM_PER_THREAD));
            int policy = CUstreamAttrID.CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY;
            cuStreamSetAttribute(
                    urgent,
                    policy,
                    CUlaunchAttributeValue.create().syncPolicy(CUsynchronizationPolicy.CU_SYNC_POLICY_YIELD));
            cuStreamCopyAttributes(cu.stream, urgent);
            assertEquals(
                    CUsynchronizationPolicy.CU_SYNC_POLICY_YIELD,
                    cuStreamGetAttribute(cu.stream, policy).syncPolicy());
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void anEventOrdersTwoStreamsAndMeasuresTheWait(Device device) throws Exception {
        try (Cu cu = new Cu(device)) {
            CUstream other = cu.own(cuStreamCreate(CUstream_flags.CU_STREAM_NON_BLOCKING), CU::cuStreamDestroy);
            CUevent start = cu.event();
            CUevent end = cu.event();
            CompletableFuture<Void> gate = new CompletableFuture<>();
            cuEventRecord(start, other);
            cuEventSynchronize(start);
            cuLaunchHostFunc(other, gate::join);
            try {
                cuEventRecordWithFlags(end, other, 0);
                cuStreamWaitEvent(cu.stream, end, 0);
                Thread.sleep(20);
                assertFalse(cuEventQuery(end) || cuStreamQuery(cu.stream));
            } finally {
                gate.complete(null);
            }
            cuStreamSynchronize(cu.stream);
            assertTrue(cuEventQuery(end) && cuStreamQuery(cu.stream));
            assertTrue(cuEventElapsedTime(start, end) >= 19);
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void hostFunctionsRunInTheStreamsOrderAndAreThenCollected(Device device) {
        try (Cu cu = new Cu(device)) {
            CUdeviceptr value = cu.upload(0);
            HostBuffer seen = cu.pinned(0);
            CUfunction add = cu.add();
            List<Object> calls = new CopyOnWriteArrayList<>();
            List<WeakReference<Object>> functions = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                cu.launch(add, 1, value, 1);
                cuMemcpyDtoHAsync(seen, value, cu.stream);
                CUhostFn function = () -> calls.add(seen.getInt(0));
                functions.add(new WeakReference<>(function));
                cuLaunchHostFunc(cu.stream, function);
            }
            cuStreamAddCallback(cu.stream, (stream, status) -> calls.add(List.of(stream, status)), 0);
            cuStreamSynchronize(cu.stream);
            assertEquals(List.of(1, 2, 3, List.of(cu.stream, 0)), calls);
            assertCollected(functions.get(0), "a host function");

            cuStreamAddCallback(null, (stream, status) -> calls.add(String.valueOf(stream)), 0);
            cuStreamSynchronize(null);
            assertEquals("null", calls.get(4));
        }
    }

    @OnEveryDevice(Backend.CUDA)
    void aStreamWritesAndWaitsForValues(Device device) {
        try (Cu cu = new Cu(device)) {
            CUdeviceptr words = cu.upload(new int[6]);
            cuStreamWriteValue32(cu.stream, words, 1, 0);
            cuStreamWaitValue32(cu.stream, words, 1, CUstreamWaitValue_flags.CU_STREAM_WAIT_VALUE_EQ);
            cuStreamWriteValue64(cu.stream, words.plus(8), 3L << 32 | 2, 0);
            cuStreamWaitValue64(cu.stream, words.plus(8), 2, CUstreamWaitValue_flags.CU_STREAM_WAIT_VALUE_GEQ);
            CUstreamBatchMemOpParams.Buffer writes = CUstreamBatchMemOpParams.create(2);
            for (int i = 0; i < 2; i++) {
                writes.get(i)
                        .writeValue_operation(CUstreamBatchMemOpType.CU_STREAM_MEM_OP_WRITE_VALUE_32)
                        .writeValue_address(words.plus(16 + 4 * i))
                        .writeValue_value(4 + i);
            }
            cuStreamBatchMemOp(cu.stream, writes, 0);
            assertArrayEquals(new int[] {1, 0, 2, 3, 4, 5}, cu.download(words, 6));
        }
    }
}
