package org.ferrule;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.Sequence;
import org.ferrule.internal.interop.TranslatedKernel;
import org.ferrule.internal.jni.DeviceFacts;
import org.ferrule.internal.jni.NativeArray;

/** This package's side of {@code Parallel}. */
final class KernelAdapters implements KernelAccess {
    static final KernelAdapters INSTANCE = new KernelAdapters();

    private KernelAdapters() {}

    @Override
    public DeviceFacts factsOf(Device device) {
        return device.info().facts;
    }

    @Override
    public <T> T attached(Device device, Class<T> type, Function<Device, T> make) {
        Object known = device.attachments.get(type);
        if (known == null) {
            // One attachment may ask for another while it is made, which computeIfAbsent does not allow.
            known = device.attachments.merge(
                    type, Objects.requireNonNull(make.apply(device)), (first, second) -> first);
        }
        return type.cast(known);
    }

    @Override
    public void checkOpen(DeviceArray<?> array) {
        array.checkOpen();
    }

    @Override
    public Span spanOf(DeviceArray<?> array) {
        return array.span;
    }

    @Override
    public long writeCount(DeviceArray<?> array) {
        long handle = array.acquire();
        try {
            return NativeArray.writeCount(handle);
        } finally {
            array.release();
        }
    }

    @Override
    public Program show(Program program, String title, Map<String, TranslatedKernel> kernels, List<String> saved) {
        return program.showing(title, kernels, saved);
    }

    @Override
    public byte[] precompile(Source source, String[] architectures, List<String> saved) {
        return source.precompile(architectures, saved);
    }

    @Override
    public Kernel kernel(Program program, String symbol, String title) {
        return program.kernel(title, symbol, title, null);
    }

    @Override
    public <A> DeviceArray<A> scratch(Device device, Class<A> type, long length) {
        return device.scratch(type, length, false);
    }

    @Override
    public void outsideCapture(Runnable work) {
        Capture.outside(() -> {
            work.run();
            return work;
        });
    }

    @Override
    public void refuseInCapture(String action) {
        Capture.refuse(action);
    }

    @Override
    public void launch(Kernel kernel, CommandQueue queue, Grid grid, TranslatedKernel.Call call) {
        TranslatedLaunches.launch(kernel, queue, grid, call);
    }

    @Override
    public boolean launchAndWait(Kernel kernel, CommandQueue queue, Grid grid, TranslatedKernel.Call call) {
        Span outcome = Span.standalone();
        try {
            if (!TranslatedLaunches.enqueue(kernel, queue, grid, call, outcome)) {
                return false;
            }
            outcome.check();
            queue.awaitWork();
            return true;
        } catch (Throwable e) {
            call.temporary().forEach(DeviceArray::close);
            throw e;
        }
    }

    @Override
    public boolean run(CommandQueue queue, Sequence sequence, boolean waits) {
        return SequenceLaunches.run(queue, sequence, waits);
    }

    @Override
    public ByteBuffer runAndRead(CommandQueue queue, Sequence sequence, DeviceArray<byte[]> result) {
        return SequenceLaunches.runAndRead(queue, sequence, result);
    }
}
