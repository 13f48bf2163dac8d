package org.ferrule.benchmarks;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

final class ForeignCudaPeer extends ForeignPeer {
    private static final Downcalls CU = new Downcalls("libcuda.so.1");
    private static final MethodHandle SET_CURRENT = CU.find("cuCtxSetCurrent", JAVA_LONG);
    private static final MethodHandle LAUNCH = CU.find(
            "cuLaunchKernel",
            JAVA_LONG,
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_INT,
            JAVA_LONG,
            JAVA_LONG,
            JAVA_LONG);
    private static final MethodHandle FINISH = CU.find("cuStreamSynchronize", JAVA_LONG);
    private static final MethodHandle UPLOAD = CU.find("cuMemcpyHtoD_v2", JAVA_LONG, ADDRESS, JAVA_LONG);
    private static final MethodHandle DOWNLOAD = CU.find("cuMemcpyDtoH_v2", ADDRESS, JAVA_LONG, JAVA_LONG);

    ForeignCudaPeer(Baseline baseline) {
        super(baseline);
    }

    @Override
    void launch(int count) {
        try (Arena arena = Arena.ofConfined()) {
            check((int) SET_CURRENT.invokeExact(handles.context()));
            MemorySegment n = arena.allocate(JAVA_INT);
            long arrays =
                    arena.allocateFrom(JAVA_LONG, handles.x(), handles.y()).address();
            long factor = arena.allocateFrom(JAVA_FLOAT, 2f).address();
            long arguments = arena.allocateFrom(JAVA_LONG, factor, arrays, arrays + Long.BYTES, n.address())
                    .address();
            for (int i = 0; i < count; i++) {
                n.set(JAVA_INT, 0, LENGTH - 1 + i % 2);
                check((int)
                        LAUNCH.invokeExact(handles.kernel(), 1, 1, 1, LENGTH, 1, 1, 0, handles.queue(), arguments, 0L));
            }
            check((int) FINISH.invokeExact(handles.queue()));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    int copy(MemorySegment host, long bytes, boolean upload) throws Throwable {
        return upload
                ? (int) UPLOAD.invokeExact(handles.buffer(), host, bytes)
                : (int) DOWNLOAD.invokeExact(host, handles.buffer(), bytes);
    }
}
