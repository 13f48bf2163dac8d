package org.ferrule.benchmarks;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

final class ForeignOpenClPeer extends ForeignPeer {
    private static final Downcalls CL = new Downcalls("libOpenCL.so.1");
    private static final MethodHandle SET = CL.find("clSetKernelArg", JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_LONG);
    private static final MethodHandle LAUNCH = CL.find(
            "clEnqueueNDRangeKernel",
            JAVA_LONG,
            JAVA_LONG,
            JAVA_INT,
            JAVA_LONG,
            JAVA_LONG,
            JAVA_LONG,
            JAVA_INT,
            JAVA_LONG,
            JAVA_LONG);
    private static final MethodHandle FINISH = CL.find("clFinish", JAVA_LONG);
    private static final MethodHandle UPLOAD = copying("clEnqueueWriteBuffer");
    private static final MethodHandle DOWNLOAD = copying("clEnqueueReadBuffer");

    ForeignOpenClPeer(Baseline baseline) {
        super(baseline);
    }

    private static MethodHandle copying(String name) {
        return CL.find(
                name, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_LONG, JAVA_LONG);
    }

    @Override
    void launch(int count) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment n = arena.allocate(JAVA_INT);
            long size = arena.allocateFrom(JAVA_LONG, LENGTH).address();
            for (int i = 0; i < count; i++) {
                n.set(JAVA_INT, 0, LENGTH - 1 + i % 2);
                check((int) SET.invokeExact(handles.kernel(), 3, 4L, n.address()));
                check((int) LAUNCH.invokeExact(handles.queue(), handles.kernel(), 1, 0L, size, size, 0, 0L, 0L));
            }
            check((int) FINISH.invokeExact(handles.queue()));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    int copy(MemorySegment host, long bytes, boolean upload) throws Throwable {
        return upload
                ? (int) UPLOAD.invokeExact(handles.queue(), handles.buffer(), 1, 0L, bytes, host, 0, 0L, 0L)
                : (int) DOWNLOAD.invokeExact(handles.queue(), handles.buffer(), 1, 0L, bytes, host, 0, 0L, 0L);
    }
}
