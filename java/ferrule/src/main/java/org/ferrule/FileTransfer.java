package org.ferrule;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.ferrule.error.FerruleException;
import org.ferrule.internal.jni.NativeArray;
import org.ferrule.internal.jni.NativeHost;
import org.jspecify.annotations.Nullable;

/**
 * One copy between a file and the whole of a {@link DeviceArray}. The engine's threads read the pieces straight into pinned
 * memory. Mapping the file instead would end the process if the file were cut short meanwhile.
 */
final class FileTransfer implements NativeArray.FilePart {
    private final DeviceArray<?> array;
    private final boolean upload;
    private final FileChannel file;
    private final long position;
    /** The first exception of any piece, which the caller's thread throws. */
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    FileTransfer(DeviceArray<?> array, boolean upload, FileChannel file, long position) {
        if (position < 0 || position > Long.MAX_VALUE - array.byteSize()) {
            throw new IllegalArgumentException(
                    "No file has " + array.byteSize() + " bytes from the position " + position + ".");
        }
        this.array = array;
        this.upload = upload;
        this.file = Objects.requireNonNull(file, "file");
        this.position = position;
    }

    void run() throws IOException {
        array.checkOpen();
        if (upload && file.size() < position + array.byteSize()) {
            throw endsEarly();
        }
        try {
            Transfers.block(
                    array,
                    upload,
                    handle -> NativeArray.transferFile(handle, array.offset(), array.byteSize(), upload, this));
        } catch (FerruleException e) {
            Throwable cause = Objects.requireNonNullElse(failure.get(), e);
            if (cause instanceof IOException it) {
                throw it;
            } else if (cause instanceof Error it) {
                throw it;
            }
            throw cause instanceof RuntimeException it ? it : e;
        }
    }

    @Override
    public boolean copy(long offset, long address, long bytes) {
        // A thread that needs the array next may make the copy. Its interrupt must not close another thread's file.
        boolean wasInterrupted = Thread.interrupted();
        try {
            ByteBuffer piece = NativeHost.window(address, Math.toIntExact(bytes));
            while (piece.hasRemaining()) {
                long at = position + offset + piece.position();
                if ((upload ? file.read(piece, at) : file.write(piece, at)) < 0) {
                    throw endsEarly();
                }
            }
            return true;
        } catch (Throwable e) {
            failure.compareAndSet(null, e);
            return false;
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private EOFException endsEarly() throws IOException {
        long size = file.size();
        return new EOFException(array + " needs " + array.byteSize() + " bytes from the position " + position
                + ", but the file has " + size + " bytes, of which " + Math.max(0, size - position) + " follow that.");
    }
}
