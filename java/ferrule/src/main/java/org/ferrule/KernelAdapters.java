package org.ferrule;

import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.interop.KernelAccess;
import org.ferrule.internal.interop.TranslatedKernel;
import org.ferrule.internal.jni.DeviceFacts;

/** This package's side of {@code Parallel}. */
final class KernelAdapters implements KernelAccess {
    static final KernelAdapters INSTANCE = new KernelAdapters();

    private KernelAdapters() {}

    @Override
    public DeviceFacts factsOf(Device device) {
        return device.info().facts;
    }

    @Override
    public Object translationsOf(Device device, Supplier<Object> make) {
        Object known = device.translations.get();
        return known != null
                ? known
                : Objects.requireNonNull(device.translations.updateAndGet(it -> it == null ? make.get() : it));
    }

    @Override
    public Program compile(Device device, Source source, String title, Map<String, TranslatedKernel> kernels) {
        return device.compile(source).showing(title, kernels);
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
}
