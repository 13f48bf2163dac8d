package org.ferrule.benchmarks;

import java.util.List;
import java.util.function.DoubleSupplier;
import org.ferrule.Backend;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.DeviceInfo;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUcontext;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUstream;

/** A copy from one {@code Device} to each device of the machine, against CUDA's own call or a Java array in between. */
final class Crossings {
    private Crossings() {}

    static void measure(Device device, Table table) {
        for (DeviceInfo info : Device.list()) {
            try (Device other = Device.open(info)) {
                boolean isDirect = device.info().backend() == Backend.CUDA && info.backend() == Backend.CUDA;
                for (int mib : isDirect ? List.of(1, 16, 256, 1024) : List.of(256)) {
                    measure(device, other, mib, isDirect, table);
                }
            }
        }
    }

    private static void measure(Device device, Device other, int mib, boolean isDirect, Table table) {
        try (DeviceArray<byte[]> source = device.allocate(byte[].class, (long) mib << 20);
                DeviceArray<byte[]> target = other.allocate(byte[].class, source.length());
                DeviceArray<byte[]> rawSource = device.allocate(byte[].class, source.length());
                DeviceArray<byte[]> rawTarget = other.allocate(byte[].class, source.length());
                CommandQueue rawQueue = device.newQueue()) {
            DoubleSupplier own = Rounds.micros(1, () -> {
                source.copyTo(target);
                device.queue().finish();
            });
            Runnable rival = isDirect ? peerCopy(rawQueue, rawSource, rawTarget) : throughJava(rawSource, rawTarget);
            double[] micros = Rounds.medians(isDirect ? 10_001 / mib | 1 : 5, List.of(own, Rounds.micros(1, rival)));
            Row row = Row.of(device, "copy " + mib + " MiB to " + other.info().id(), "us", micros[0]);
            table.add(isDirect ? row.limit(micros[1]) : row.plain(micros[1]));
        }
    }

    private static Runnable peerCopy(CommandQueue queue, DeviceArray<?> source, DeviceArray<?> target) {
        CUstream stream = CUstream.of(queue);
        CUdeviceptr from = CUdeviceptr.of(source);
        CUdeviceptr to = CUdeviceptr.of(target);
        CUcontext fromContext = CUcontext.of(source.device());
        CUcontext toContext = CUcontext.of(target.device());
        return () -> {
            CU.cuCtxPushCurrent(fromContext);
            CU.cuMemcpyPeerAsync(to, toContext, from, fromContext, source.byteSize(), stream);
            CU.cuStreamSynchronize(stream);
            CU.cuCtxPopCurrent();
        };
    }

    private static Runnable throughJava(DeviceArray<byte[]> source, DeviceArray<byte[]> target) {
        byte[] between = source.download();
        return () -> target.upload(source.download(between));
    }
}
