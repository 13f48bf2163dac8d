package org.ferrule.internal.interop;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.ferrule.CommandQueue;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Grid;
import org.ferrule.Kernel;
import org.ferrule.Program;
import org.ferrule.Source;
import org.ferrule.internal.failure.Span;
import org.ferrule.internal.jni.DeviceFacts;

/** What Java kernels need of the object API beyond its public methods. {@link ObjectAccess#kernels} gives it. */
public interface KernelAccess {
    DeviceFacts factsOf(Device device);

    /** Returns the one object of a class that is kept with a device, and makes it the first time. */
    <T> T attached(Device device, Class<T> type, Function<Device, T> make);

    /** Throws if an array is closed, or is {@link DeviceArray#none()}. */
    void checkOpen(DeviceArray<?> array);

    /** Returns the bytes that an array has within its allocation. */
    Span spanOf(DeviceArray<?> array);

    /** Returns a number that is different once other work has been given that writes any part of the array's allocation. */
    long writeCount(DeviceArray<?> array);

    /**
     * Has a new program show only these kernels, by these names, and returns it. Messages call it {@code title}, and its binary
     * stores {@code saved}.
     */
    Program show(Program program, String title, Map<String, TranslatedKernel> kernels, List<String> saved);

    /** Like {@link Source#precompile}, for a binary that also stores {@code saved}. */
    byte[] precompile(Source source, String[] architectures, List<String> saved);

    /** Returns a program's kernel, which messages and profiles call {@code title}. */
    Kernel kernel(Program program, String symbol, String title);

    /** Returns an array of Ferrule's own. It is not counted, may be left to the collector, and can be made during a capture. */
    <A> DeviceArray<A> scratch(Device device, Class<A> type, long length);

    /** Runs work now, even if this thread is capturing. */
    void outsideCapture(Runnable work);

    /** Throws if this thread is capturing. {@code action} is the subject of the message. */
    void refuseInCapture(String action);

    /** Enqueues or captures a launch, and closes its temporary arrays. */
    void launch(Kernel kernel, CommandQueue queue, Grid grid, TranslatedKernel.Call call);

    /**
     * Launches, waits, and throws if the launch has failed, or any on whose results it depends. If it returns true, the caller
     * must close the temporary arrays. During a capture, it only captures the launch and returns false.
     */
    boolean launchAndWait(Kernel kernel, CommandQueue queue, Grid grid, TranslatedKernel.Call call);

    /**
     * Enqueues a sequence. If {@code waits} is set, it also waits, and throws as {@link #launchAndWait} does. It returns false if
     * the sequence has gone into a graph instead, which then owns the scratch arrays.
     */
    boolean run(CommandQueue queue, Sequence sequence, boolean waits);

    /**
     * Runs a sequence to its end, and returns the bytes that it has left in a scratch array. If the sequence has checks, their last
     * word must be a copy of the failure log's first. It throws as {@link #launchAndWait} does.
     */
    ByteBuffer runAndRead(CommandQueue queue, Sequence sequence, DeviceArray<byte[]> result);
}
