package org.ferrule.internal.cuda;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.CUdeviceptr;
import org.ferrule.cuda.CUstream;
import org.ferrule.internal.interop.CapturedWork;
import org.ferrule.internal.interop.ObjectAccess;
import org.jspecify.annotations.Nullable;

/** One call of an attached handle: its arrays are checked, then it starts, and closing puts later work after it. */
public final class Work implements AutoCloseable {
    /** A handle keeps a workspace of up to this size for its next call. A larger one goes back to the pool. */
    private static final long KEPT_WORKSPACE_BYTES = 16 << 20;

    private final Attachment attachment;
    private final String method;
    /** It is null unless the call goes into a graph. */
    private final @Nullable CapturedWork capture;

    private final List<DeviceArray<?>> readArrays = new ArrayList<>();
    private final List<DeviceArray<?>> writtenArrays = new ArrayList<>();
    private final Deque<Runnable> endings = new ArrayDeque<>();
    private CUstream stream;
    private boolean isLocked;

    /** The caller has a use of the attachment, which this ends. */
    Work(Attachment attachment, String method, @Nullable CapturedWork capture) {
        this.capture = capture;
        this.attachment = attachment;
        this.method = method;
        this.stream = attachment.stream;
        endings.push(attachment.resource::release);
    }

    /** Returns the address of an array of some type, of which the call reaches {@code needed} elements. */
    public CUdeviceptr array(String name, DeviceArray<?> array, Class<?> type, long needed, boolean written) {
        if (Objects.requireNonNull(array, name).type() != type) {
            throw refuse(
                    name + " is a " + array + ", but the call needs a DeviceArray of " + type.getSimpleName() + ".");
        } else if (array.length() < needed) {
            throw refuse(name + " has " + array.length() + " elements, but the call reaches " + needed + ".");
        }
        (written ? writtenArrays : readArrays).add(array);
        return new CUdeviceptr(ObjectAccess.get().borrowedMemoryOf("cuda", array));
    }

    /** Like {@link #array}, for a matrix that fills its array. A vector has one column. */
    public Operand matrix(String name, DeviceArray<?> array, Class<?> type, int rows, int columns, boolean written) {
        long needed = (long) rows * columns;
        CUdeviceptr start = array(name, array, type, 0, written);
        if (array.length() != needed) {
            throw refuse(name + " has " + array.length() + " elements, but must have " + needed
                    + (columns == 1 ? "." : ", as " + rows + " rows and " + columns + " columns."));
        }
        return new Operand(name, start, array.byteSize());
    }

    /** Refuses a result that shares memory with another array of the call. */
    public void requireApart(Operand result, Operand other) {
        if (result.overlaps(other)) {
            throw refuse(result.name() + " and " + other.name() + " overlap. Use two arrays.");
        }
    }

    /** Like {@link #requireApart}, but the result may take the very place of the input. */
    public void requireApartOrSame(Operand result, Operand input) {
        if (!result.start().equals(input.start()) || result.bytes() != input.bytes()) {
            requireApart(result, input);
        }
    }

    /** Adds an array that the library reads, and whose address it has already. */
    public void reads(DeviceArray<?> array) {
        readArrays.add(array);
    }

    /** Keeps other threads off the handle until this is closed. */
    public void lock() {
        if (!isLocked) {
            attachment.lock.lock();
            isLocked = true;
            endings.push(attachment.lock::unlock);
        }
    }

    /** Makes calls to the library that enqueue nothing, such as for the size of a workspace. It comes before {@link #start}. */
    public <T> T ask(Supplier<T> question) {
        lock();
        return Attachment.within(attachment.context, question);
    }

    /** Returns an address for each of some sizes in bytes, in memory from the pool. It is called once, before {@link #start}. */
    public CUdeviceptr[] workspace(long... sizes) {
        long bytes = Workspace.bytesFor(sizes);
        Device device = attachment.queue.device();
        Workspace workspace;
        if (capture != null) {
            workspace = Workspace.of(capture.scratch(() -> device.allocateUninitialized(byte[].class, bytes)));
        } else if (bytes > KEPT_WORKSPACE_BYTES) {
            workspace = Workspace.of(device.allocateUninitialized(byte[].class, bytes));
            endings.push(workspace.array()::close);
        } else {
            lock();
            workspace = attachment.workspace(bytes);
        }
        writtenArrays.add(workspace.array());
        return workspace.split(sizes);
    }

    /** Returns the stream that takes this call's work, once it has started. */
    public CUstream stream() {
        return stream;
    }

    /** Returns the address of a table on the device that points to each of {@code count} arrays. */
    public CUdeviceptr table(
            String name,
            List<? extends DeviceArray<?>> batch,
            Class<?> type,
            long needed,
            boolean written,
            long count) {
        if (Objects.requireNonNull(batch, name).size() < count) {
            throw refuse(name + " has " + batch.size() + " arrays, but the batch has " + count + ".");
        }
        long[] addresses = new long[(int) Math.max(count, 0)];
        int index = 0;
        for (DeviceArray<?> array : batch.subList(0, addresses.length)) {
            addresses[index] = array(name + "[" + index + "]", array, type, needed, written)
                    .address();
            index++;
        }
        Device device = attachment.queue.device();
        if (capture != null) {
            return array(name, capture.scratch(() -> device.upload(addresses)), long[].class, 0, false);
        }
        DeviceArray<long[]> table = device.upload(addresses);
        endings.push(table::close);
        return array(name, table, long[].class, 0, false);
    }

    /** Nothing may block between this and the close: a virtual thread would leave its context behind. */
    public void start() {
        lock();
        if (capture != null && attachment.token == null) {
            attachment.token = newToken();
        }
        if (attachment.token != null) {
            writtenArrays.add(attachment.token);
        }
        if (capture == null) {
            endings.push(ObjectAccess.get().borrow(attachment.queue, readArrays, writtenArrays)::close);
            endings.push(ObjectAccess.get().time(attachment.queue, method));
        } else {
            Attachment.CAPTURES.readLock().lock();
            endings.push(Attachment.CAPTURES.readLock()::unlock);
        }
        CU.cuCtxPushCurrent(attachment.context);
        endings.push(CU::cuCtxPopCurrent);
        if (capture != null) {
            redirectTo(capture);
        }
    }

    /** Like {@link #start}, for a call whose result the host waits for. */
    public void startWithResult() {
        startOnce("returns its result to the host. Pass a DeviceArray for the result");
    }

    /** Like {@link #start}, for a call that a graph cannot repeat. {@code reason} follows "because it". */
    public void startOnce(String reason) {
        if (capture != null) {
            throw Attachment.notCapturable(method, reason);
        }
        start();
    }

    @Override
    public void close() {
        Runnable ending = endings.poll();
        if (ending != null) {
            try {
                ending.run();
            } finally {
                close();
            }
        }
    }

    /** Returns a token whose history already has the handle's calls so far. */
    private DeviceArray<?> newToken() {
        DeviceArray<?> token = ObjectAccess.get().token(attachment.queue.device(), attachment.resource);
        ObjectAccess.get().borrow(attachment.queue, List.of(), List.of(token)).close();
        return token;
    }

    /** Has the library put this call's work on a stream that captures it. */
    private void redirectTo(CapturedWork graph) {
        graph.require(attachment, attachment.resource);
        stream = new CUstream(graph.beginCall());
        endings.push(() -> attachment.setStream.accept(attachment.stream));
        endings.push(() -> graph.endCall(method, readArrays, writtenArrays));
        attachment.setStream.accept(stream);
    }

    private IllegalArgumentException refuse(String problem) {
        return new IllegalArgumentException(method + ": " + problem);
    }
}
