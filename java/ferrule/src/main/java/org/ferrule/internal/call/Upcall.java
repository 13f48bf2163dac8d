package org.ferrule.internal.call;

import java.util.ArrayList;
import java.util.List;
import org.ferrule.internal.jni.Element;
import org.ferrule.internal.jni.NativeHost;
import org.ferrule.memory.HostBuffer;

/** A user's callback, behind the code that turns C's arguments into its own. */
public interface Upcall {
    /** Returns what C gets, if it takes anything. */
    long invoke(Frame frame);

    /** The arguments of one invocation. */
    final class Frame implements AutoCloseable {
        private final long[] arguments;
        private final List<HostBuffer> views = new ArrayList<>(0);

        Frame(long... arguments) {
            this.arguments = arguments;
        }

        public long get(int index) {
            return arguments[index];
        }

        /** Returns a view of the driver's memory, which is closed when the callback returns. */
        public HostBuffer view(long address, long size) {
            HostBuffer view = HostBuffer.at(address, size);
            views.add(view);
            return view;
        }

        public long[] longs(long address, int count) {
            long[] longs = new long[count];
            NativeHost.copyArray(address, Element.LONG.bytes(count), false, longs, Element.LONG.code(), 0);
            return longs;
        }

        @Override
        public void close() {
            views.forEach(HostBuffer::close);
        }
    }
}
