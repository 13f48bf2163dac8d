package org.ferrule.testing;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.Grid;
import org.ferrule.Program;
import org.ferrule.Source;
import org.ferrule.opencl.CL;
import org.ferrule.opencl.CLCommandExecutionStatus;
import org.ferrule.opencl.CLCommandQueue;
import org.ferrule.opencl.CLContext;
import org.ferrule.opencl.CLEvent;

/** Kernels for tests, in macros that make one text serve both languages. */
public final class Kernels {
    private static final String MACROS = """
            #ifdef __OPENCL_VERSION__
            #define KERNEL kernel void
            #define GLOBAL global
            #define LONG long
            #define ID(axis, name) get_global_id(axis)
            #define GROUPS(axis, name) get_num_groups(axis)
            #define GROUP_SIZE(axis, name) get_local_size(axis)
            #else
            #define KERNEL extern "C" __global__ void
            #define GLOBAL
            #define LONG long long
            #define ID(axis, name) ((size_t) blockIdx.name * blockDim.name + threadIdx.name)
            #define GROUPS(axis, name) gridDim.name
            #define GROUP_SIZE(axis, name) blockDim.name
            #endif
            #define X ID(0, x)
            #define Y ID(1, y)
            #define Z ID(2, z)
            """;

    private static final String COMMON = """
            KERNEL scale(float factor, GLOBAL const float* x, GLOBAL float* y, int n) {
                if (X < n) y[X] = factor * x[X];
            }
            KERNEL add(GLOBAL int* values, int amount) { values[X] += amount; }
            KERNEL copy(GLOBAL const int* from, GLOBAL int* to) { to[X] = from[X]; }
            KERNEL slow_copy(GLOBAL const int* from, GLOBAL int* to, int rounds) {
                unsigned state = rounds | 1;
                for (int i = 0; i < rounds; i++) {
                    state ^= state << 13; state ^= state >> 17; state ^= state << 5;
                }
                // The state is never 0, but the compiler cannot know, so the read comes after the loop.
                to[X] = from[state == 0 ? 0 : X];
            }
            """;

    private Kernels() {}

    /** Returns a source that can use KERNEL, GLOBAL, LONG, the indices X, Y and Z, GROUPS and GROUP_SIZE. */
    public static Source source(String text) {
        return Source.of("#include \"macros.h\"\n" + text).header("macros.h", MACROS);
    }

    public static Program compile(Device device, String text) {
        return device.compile(source(text));
    }

    /** Returns a program with {@code scale}, {@code add}, {@code copy} and {@code slow_copy}. */
    public static Program common(Device device) {
        return compile(device, COMMON);
    }

    /** Copies the first element with one work item, after some tenths of a second in which the queue is busy. */
    public static void slowCopy(Program common, CommandQueue queue, DeviceArray<int[]> from, DeviceArray<int[]> to) {
        boolean isCpu = common.device().info().kind() == DeviceInfo.Kind.CPU;
        int rounds = isCpu ? 200_000_000 : 25_000_000;
        // A long loop does not serve on every processor. Mesa ends it after 65535 rounds, and on two cores Intel's
        // runtime has one thread for all queues.
        if (isCpu && !Drivers.isPocl(common.device())) {
            holdBack(common.device(), queue);
            rounds = 1;
        }
        common.kernel("slow_copy").launch(queue, Grid.exactly(1), from, to, rounds);
    }

    private static void holdBack(Device device, CommandQueue queue) {
        // So that the queue's earlier work can be waited for without the gate.
        queue.mark().close();
        CLEvent gate = CL.clCreateUserEvent(CLContext.of(device));
        CL.clEnqueueBarrierWithWaitList(CLCommandQueue.of(queue), new CLEvent[] {gate}, null);
        CompletableFuture.delayedExecutor(400, TimeUnit.MILLISECONDS, Runnable::run)
                .execute(() -> {
                    CL.clSetUserEventStatus(gate, CLCommandExecutionStatus.CL_COMPLETE);
                    CL.clReleaseEvent(gate);
                });
    }
}
